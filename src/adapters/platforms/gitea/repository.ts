import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { requireUnarchived } from '../common/forge.js';
import { nullOn, Refusal } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';

const account = z.object({ login: z.string() });
export const authorSchema = account.nullish().transform((user) => user?.login ?? null);
export const labelsSchema = z
  .array(z.object({ name: z.string() }))
  .nullish()
  .transform((labels) => (labels ?? []).map(({ name }) => name));

const allowed = z.boolean().default(false);
const repositorySchema = z.object({
  id: z.number(),
  default_branch: z.string(),
  archived: z.boolean(),
  has_issues: z.boolean(),
  has_pull_requests: z.boolean(),
  permissions: z.object({ admin: z.boolean(), push: z.boolean() }),
  allow_squash_merge: allowed,
  allow_fast_forward_only_merge: allowed,
  allow_rebase: allowed,
  allow_merge_commits: allowed,
  allow_rebase_explicit: allowed,
});
const teamSchema = z.object({ name: z.string(), units_map: z.record(z.string(), z.string()).nullish() });
const WRITING = ['write', 'admin', 'owner'];

export function getRepository(api: Rest) {
  return api.call('read the repository', 'GET ', {}, repositorySchema);
}

export async function ownLogin(api: Rest): Promise<string> {
  return (await api.call("find the token's owner", 'GET /user', {}, account)).login;
}

/** Null for a person's repository. */
export function teamsOf(api: Rest) {
  return api.call('list the teams', 'GET teams', {}, z.array(teamSchema)).catch(nullOn(405));
}

/** For a token that is not an administrator's. Gitea lets a team that may only read be assigned too. */
async function writersOf(api: Rest): Promise<string[]> {
  const [assignees, teams] = await Promise.all([
    api.call('find out who has write access', 'GET assignees', {}, z.array(account)),
    teamsOf(api),
  ]);
  const readers = teams?.find(({ units_map: units }) => !WRITING.includes(units?.['repo.code'] ?? ''));
  if (!readers) return assignees.map(({ login }) => login);
  throw new UserError({
    cause: `Gitea will not tell this token who can write to ${api.place.path}, since the team ${readers.name} can only read it.`,
    fix: "Make the token's owner an administrator of the repository. Its branch rules will still be kept.",
  });
}

export async function canWrite(api: Rest, login: string): Promise<boolean> {
  const route = `GET collaborators/${encodeURIComponent(login)}/permission` as const;
  try {
    const schema = z.object({ permission: z.string() });
    const found = await api.call(`look up the access of ${login}`, route, {}, schema).catch(nullOn(404));
    return WRITING.includes(found?.permission ?? '');
  } catch (error) {
    if (error instanceof Refusal && error.status === 403) return (await writersOf(api)).includes(login);
    throw error;
  }
}

export async function checkAccess(api: Rest): Promise<string> {
  const { path } = api.place;
  const { default_branch, archived, permissions, has_issues, has_pull_requests } = await getRepository(api);
  requireUnarchived(path, archived);
  if (!permissions.push)
    throw new UserError({ cause: `The token cannot write to ${path}.`, fix: 'Use one of somebody with write access.' });
  if (!has_issues || !has_pull_requests)
    throw new UserError({ cause: `${path} has no issues, or no pull requests.`, fix: 'Turn both on in its settings.' });
  // Gitea checks a token's scope before it looks for the thing, and nothing has the number 0.
  const mayEdit = (kind: string) => api.call(`write to ${kind}`, `PATCH ${kind}/0`, {}, z.unknown()).catch(nullOn(404));
  await Promise.all([ownLogin(api), mayEdit('issues'), mayEdit('pulls'), permissions.admin || writersOf(api)]);
  return default_branch;
}
