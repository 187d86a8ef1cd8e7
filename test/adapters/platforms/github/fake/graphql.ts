import { buildClientSchema, execute, parse } from 'graphql';
import { approvalsOf, isBlocked, NO_DRAFTS } from './pulls.js';

class Refused extends Error {}

const user = (login) => (login ? { __typename: 'User', login } : null);

function threadsOf({ reviews }) {
  const thread =
    (review) =>
    ({ path, line, body, isResolved = false }, index) => {
      const state = review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED';
      const nodes = [{ id: `C_${review.id}_${index}`, state, body, author: user(review.by) }];
      return { isResolved, path, line, comments: { nodes } };
    };
  return { pageInfo: { hasNextPage: false }, nodes: reviews.flatMap((review) => review.comments.map(thread(review))) };
}

/** The few fields that REST has no equal of. */
function rootOf(hub) {
  const pullOf = (id) => hub.pulls.find(({ number }) => `PR_${number}` === id);
  const setDraft = (id, draft) => {
    if (!hub.hasDrafts) throw new Refused(NO_DRAFTS);
    pullOf(id).draft = draft;
    return {};
  };
  return {
    viewer: { login: hub.login },
    node: ({ id }) => ({
      __typename: 'PullRequest',
      isMergeQueueEnabled: hub.rules.some(({ type }) => type === 'merge_queue'),
      isInMergeQueue: pullOf(id).queued,
      // Under a ruleset alone, GitHub may give none.
      reviewDecision: () =>
        hub.classicApprovals > 0
          ? approvalsOf(hub, pullOf(id)) < hub.classicApprovals
            ? 'REVIEW_REQUIRED'
            : 'APPROVED'
          : null,
      reviewThreads: () => threadsOf(pullOf(id)),
    }),
    repository: ({ owner, name }) => ({
      issue({ number }) {
        if (`${owner}/${name}` !== hub.name) throw new Error(`There is no repository ${owner}/${name}.`);
        const { editedBy, editedAt = editedBy && hub.now() } = hub.issues.find((issue) => issue.number === number);
        return { editor: user(editedBy), lastEditedAt: editedAt };
      },
      ref: () => ({ refUpdateRule: hub.needsSignatures ? { requiresSignatures: true } : null }),
    }),
    enqueuePullRequest({ input }) {
      const pull = pullOf(input.pullRequestId);
      if (pull.queued) throw new Refused('Pull request is already in the queue');
      if (input.expectedHeadOid !== hub.headOf(pull)) throw new Refused('Head branch was modified');
      if (pull.state !== 'open' || pull.draft || isBlocked(hub, pull)) throw new Refused('A review is required.');
      pull.queued = true;
      return {};
    },
    dequeuePullRequest({ input }) {
      if (!pullOf(input.id).queued) throw new Refused('Pull request is not in the queue');
      pullOf(input.id).queued = false;
      return {};
    },
    convertPullRequestToDraft: ({ input }) => setDraft(input.pullRequestId, true),
    markPullRequestReadyForReview: ({ input }) => setDraft(input.pullRequestId, false),
  };
}

let schema = null;

/** Runs a query on GitHub's own schema. Throws if the query, its variables or the fake's answer do not fit that. */
export async function answerGraphql(hub, { query, variables }) {
  // Loaded on first use: it is 6 MB, and most tests send no query.
  const github = await import('@octokit/graphql-schema');
  schema ??= buildClientSchema(github.schema.json);
  const [invalid] = github.validate(query);
  if (invalid) throw invalid;
  const { data, errors } = await execute({
    schema,
    document: parse(query),
    rootValue: rootOf(hub),
    variableValues: variables,
  });
  if (!errors) return { data };
  if (!(errors[0].originalError instanceof Refused)) throw errors[0];
  return { data, errors: [{ type: 'UNPROCESSABLE', message: errors[0].message }] };
}
