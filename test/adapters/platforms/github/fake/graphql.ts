import { buildClientSchema, execute, parse } from 'graphql';
import { NO_DRAFTS } from './pulls.js';

/** The few fields that REST has no equal of. */
function rootOf(hub) {
  const pullOf = (id) => hub.pulls.find(({ number }) => `PR_${number}` === id);
  const setDraft = (id, draft) => {
    if (!hub.hasDrafts) throw new Error(NO_DRAFTS);
    pullOf(id).draft = draft;
    return {};
  };
  return {
    viewer: { login: hub.login },
    node: ({ id }) => ({
      __typename: 'PullRequest',
      isMergeQueueEnabled: hub.rules.some(({ type }) => type === 'merge_queue'),
      isInMergeQueue: pullOf(id).queued,
    }),
    repository: ({ owner, name }) => ({
      issue({ number }) {
        if (`${owner}/${name}` !== hub.name) throw new Error(`There is no repository ${owner}/${name}.`);
        const { editedBy, renamedBy } = hub.issues.find((issue) => issue.number === number);
        const user = (login) => (login ? { __typename: 'User', login } : null);
        const nodes = renamedBy ? [{ __typename: 'RenamedTitleEvent', actor: user(renamedBy) }] : [];
        return { editor: user(editedBy), timelineItems: { nodes } };
      },
    }),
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
  if (errors[0].message !== NO_DRAFTS) throw errors[0];
  return { data, errors: [{ type: 'UNPROCESSABLE', message: NO_DRAFTS }] };
}
