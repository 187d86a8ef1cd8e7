// An issue can be edited by its author, who may be anyone, and by people with write access.
import * as z from 'zod';
import type { Issue } from '../../../domain/issue/issue.js';
import { UserError } from '../../../domain/text/problems.js';
import { oneLine } from '../../../domain/text/text.js';
import type { Api } from './api.js';
import type { issueSchema } from './issues.js';
import { authorSchema, canWrite } from './people.js';

const EDITORS = `query($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      editor { login }
      timelineItems(itemTypes: [RENAMED_TITLE_EVENT], last: 1) { nodes { ... on RenamedTitleEvent { actor { login } } } }
    }
  }
}`;

const editorsSchema = z.object({
  repository: z.object({
    issue: z.object({
      editor: authorSchema,
      timelineItems: z.object({ nodes: z.array(z.object({ actor: authorSchema })) }).nullish(),
    }),
  }),
});

/** Who last edited the description and the title. Nobody, where the server will not say. */
async function editorsOf(api: Api, number: number) {
  const { owner, repo } = api.place;
  try {
    const found = await api.graphql(`see who edited issue ${number}`, EDITORS, { owner, repo, number }, editorsSchema);
    const { editor, timelineItems } = found.repository.issue;
    return { ofBody: editor, ofTitle: timelineItems?.nodes[0]?.actor };
  } catch (error) {
    if (error instanceof UserError) return {};
    throw error;
  }
}

/** The title and description as they are now, but each as it was `known` where a stranger has edited it since. */
export async function trustedText(api: Api, issue: z.infer<typeof issueSchema>, known: Issue) {
  const isWriter = async (user?: { login: string } | null) => Boolean(user && (await canWrite(api, user.login)));
  const now = { title: issue.title, body: issue.body ?? '' };
  const [isRetitled, isRewritten] = [oneLine(now.title) !== known.title, now.body !== known.description];
  if (!(isRetitled || isRewritten) || (await isWriter(issue.user))) return now;
  const { ofBody, ofTitle } = await editorsOf(api, issue.number);
  return {
    title: !isRetitled || (await isWriter(ofTitle)) ? now.title : known.title,
    body: !isRewritten || (await isWriter(ofBody)) ? now.body : (known.description ?? null),
  };
}
