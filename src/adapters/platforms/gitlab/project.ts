import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { type Demands, requireUnarchived } from '../common/forge.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';

const DEVELOPER = 30;

const account = z.object({ username: z.string() });
export const authorSchema = account.nullish().transform((user) => user?.username ?? null);

/** On an issue or on a merge request. */
export const noteSchema = z.object({
  id: z.number(),
  body: z.string(),
  author: authorSchema,
  system: z.boolean(),
  internal: z.boolean().nullish(),
});

const projectSchema = z.object({
  id: z.number(),
  default_branch: z.string().nullish(),
  visibility: z.string(),
  archived: z.boolean(),
  merge_trains_enabled: z.boolean().nullish(),
});
const memberSchema = account.extend({ access_level: z.number() });
const protectionSchema = z.object({
  merge_access_levels: z.array(
    z.object({ access_level: z.number().nullish(), user_id: z.number().nullish(), group_id: z.number().nullish() }),
  ),
});

export function getProject(api: Rest) {
  return api.call('read the project', 'GET ', {}, projectSchema);
}

export async function ownLogin(api: Rest): Promise<string> {
  return (await api.call("find the token's owner", 'GET /user', {}, account)).username;
}

/** With what it has through groups. A search for a short name finds longer ones too. */
async function levelOf(api: Rest, query: string): Promise<number> {
  const found = await api.list(`look up the access of ${query}`, 'GET members/all', { query }, memberSchema);
  return Math.max(0, ...found.filter(({ username }) => username === query).map(({ access_level }) => access_level));
}

export const canWrite = async (api: Rest, login: string) => (await levelOf(api, login)) >= DEVELOPER;

export async function checkAccess(api: Rest): Promise<string> {
  const { path } = api.place;
  const scopesSchema = z.object({ scopes: z.array(z.string()) });
  const [{ default_branch, archived }, isWriter, token] = await Promise.all([
    getProject(api),
    ownLogin(api).then((login) => canWrite(api, login)),
    // An OAuth token has no such record.
    api
      .call("read the token's scopes", 'GET /personal_access_tokens/self', {}, scopesSchema)
      .catch(nullOn(400, 401, 403, 404, 405)),
  ]);
  requireUnarchived(path, archived);
  if (!isWriter)
    throw new UserError({
      cause: `The token cannot write to ${path}.`,
      fix: 'Use one with the Developer role or higher.',
    });
  if (token && !token.scopes.includes('api'))
    throw new UserError({ cause: 'The GitLab token lacks the scope api.', fix: 'Create one that has it.' });
  return default_branch ?? 'main';
}

/** Push rules need a paid tier, and a low role may not read either of these. */
export async function demandsOf(api: Rest, branch: string): Promise<Demands> {
  const what = `read the rules of ${branch}`;
  const ruleSchema = z.object({ reject_unsigned_commits: z.boolean().nullish() }).nullable();
  const [rule, protection, own] = await Promise.all([
    api.call(what, 'GET push_rule', {}, ruleSchema).catch(nullOn(403, 404)),
    api
      .call(what, `GET protected_branches/${encodeURIComponent(branch)}`, {}, protectionSchema)
      .catch(nullOn(403, 404)),
    ownLogin(api).then((login) => levelOf(api, login)),
  ]);
  // Level 0 is nobody.
  const mayMerge = protection?.merge_access_levels.some(
    ({ access_level: level, user_id, group_id }) => user_id || group_id || (level && level <= own),
  );
  return { needsSignature: rule?.reject_unsigned_commits === true, mayMerge: mayMerge ?? true };
}
