import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';

const ruleSchema = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_approving_review_count: z.number().optional(),
      allowed_merge_methods: z.array(z.string()).optional(),
      required_status_checks: z.array(z.object({ context: z.string() })).optional(),
    })
    .optional(),
});
const branchSchema = z.object({
  protected: z.boolean().optional(),
  protection: z.object({ required_status_checks: z.object({ contexts: z.array(z.string()) }).optional() }).optional(),
});
const signingSchema = z.object({
  repository: z.object({
    ref: z.object({ refUpdateRule: z.object({ requiresSignatures: z.boolean() }).nullable() }).nullable(),
  }),
});
const SIGNING = `query($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) { ref(qualifiedName: $ref) { refUpdateRule { requiresSignatures } } }
}`;

/** What rulesets and classic protection ask of a pull request. Some plans and servers have neither. */
export async function rulesFor(api: Api, branch: string) {
  const what = `read the rules of ${branch}`;
  const [listed, classic] = await Promise.all([
    api.list(what, 'GET /rules/branches/{branch}', { branch }, ruleSchema).catch(nullOn(403, 404)),
    api.call(what, 'GET /branches/{branch}', { branch }, branchSchema).catch(nullOn(404)),
  ]);
  const rules = listed ?? [];
  const has = (type: string) => rules.some((rule) => rule.type === type);
  return {
    has,
    isProtected: classic?.protected === true,
    requiredApprovals: Math.max(0, ...rules.map(({ parameters }) => parameters?.required_approving_review_count ?? 0)),
    requiredChecks: [
      ...rules.flatMap(({ parameters }) => parameters?.required_status_checks?.map(({ context }) => context) ?? []),
      ...(classic?.protection?.required_status_checks?.contexts ?? []),
    ],
    allows: (method: string) =>
      !(method === 'merge' && has('required_linear_history')) &&
      rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true),
  };
}

/** REST shows classic protection's part of this only to an administrator. */
export async function needsSignature(api: Api, branch: string): Promise<boolean> {
  const { has, isProtected } = await rulesFor(api, branch);
  if (has('required_signatures') || !isProtected) return has('required_signatures');
  const variables = { owner: api.place.owner, repo: api.place.repo, ref: `refs/heads/${branch}` };
  const found = await api
    .graphql(`read the rules of ${branch}`, SIGNING, variables, signingSchema)
    .catch(nullOn(200, 404));
  return found?.repository.ref?.refUpdateRule?.requiresSignatures === true;
}
