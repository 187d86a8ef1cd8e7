import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';

const account = z.object({ login: z.string() });
/** Null for a deleted account. */
export const authorSchema = account.nullish().transform((user) => user?.login ?? null);

/** `author_association` would be cheaper, but a member or collaborator may have only read access. */
export async function canWrite(api: Api, username: string): Promise<boolean> {
  const schema = z.object({ permission: z.string() });
  const route = 'GET /collaborators/{username}/permission';
  const found = await api.call(`look up the access of ${username}`, route, { username }, schema).catch(nullOn(404));
  return found?.permission === 'admin' || found?.permission === 'write';
}

/** Whose token this is. An app's token has no user, but GraphQL names its bot. */
export async function ownLogin(api: Api): Promise<string> {
  const what = "find the token's owner";
  const user = await api.user(what, account).catch(nullOn(403));
  if (user) return user.login;
  return (await api.graphql(what, 'query { viewer { login } }', {}, z.object({ viewer: account }))).viewer.login;
}
