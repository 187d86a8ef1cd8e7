import * as z from 'zod';
import type { Api } from './api.js';

const allowed = z.boolean().default(true);
const repositorySchema = z.object({
  default_branch: z.string(),
  owner: z.object({ login: z.string() }).optional(),
  archived: z.boolean().default(false),
  permissions: z.object({ push: z.boolean(), pull: z.boolean().optional() }).optional(),
  allow_squash_merge: allowed,
  allow_rebase_merge: allowed,
  allow_merge_commit: allowed,
});

export function getRepository(api: Api) {
  return api.call('read the repository', 'GET /', {}, repositorySchema);
}
