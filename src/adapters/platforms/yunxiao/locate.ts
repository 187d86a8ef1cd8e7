import * as z from 'zod';
import { canonicalId } from '../../../domain/issue/issue.js';
import { allOrProblems, UserError } from '../../../domain/text/problems.js';
import type { Remote } from '../../git/remote-address.js';
import type { DetectedSource, SourceQuery } from '../common/platform.js';
import { checkedToken } from '../common/token.js';
import { CENTRAL_HOST, isCodeup, isRegional } from './hosts.js';

/** An empty value is one that was not given. */
export const placeSchema = z.object({
  apiUrl: z.string(),
  /** Empty in the region edition, whose routes name no organisation. */
  organization: z.string(),
  /** The repository's number or path. */
  repo: z.string(),
  repository: z.string(),
  remote: z.string(),
  project: z.string(),
  target: z.string(),
  doneStatus: z.string(),
});
export type Place = z.infer<typeof placeSchema>;

export const SERIAL = /^([a-z][a-z\d]*)-(\d+)$/i;
const CENTRAL_API = 'https://openapi-rdc.aliyuncs.com';
const ITEM_URL = /^https?:\/\/\S+?(?:\/(?:req|task|bug)\/|openWorkitemIdentifier=)([a-z][a-z\d]*-\d+|[\da-f]{20,})/i;

function fail(cause: string, fix: string): never {
  throw new UserError({ cause, fix });
}

export function idOf(written: string): string {
  const id = canonicalId(ITEM_URL.exec(written.trim())?.[1] ?? written);
  if (SERIAL.test(id)) return id.toUpperCase();
  if (/^[\da-f]+$/i.test(id)) return id;
  return fail(
    `"${written}" is not a Yunxiao work item.`,
    'Give its serial number, such as ABCD-12, its id or its URL.',
  );
}

function tokenOf({ flags, env }: SourceQuery<'codeupToken'>): string {
  const token = (flags.codeupToken || env.CODEUP_TOKEN || env.YUNXIAO_ACCESS_TOKEN || '').trim();
  const fix = 'Create a personal access token in Yunxiao, under Personal settings, and put it in CODEUP_TOKEN.';
  if (!token) fail(`There is no Yunxiao token${env.CODEUP_AK_ID ? ', and an AccessKey cannot stand in' : ''}.`, fix);
  return checkedToken(token, 'Yunxiao', fix);
}

function apiUrlOf(remote: Remote, given: string | undefined): string {
  if (!given) return isRegional(remote) ? `https://${remote.host}` : CENTRAL_API;
  if (URL.canParse(given) && /^https?:/.test(given)) return new URL(given).origin;
  return fail('CODEUP_API_URL is not a web address.', `Write it like ${CENTRAL_API}.`);
}

function placeOf({ flags, env }: SourceQuery<'codeupOrg' | 'codeupRepo'>, remotes: Remote[]): Place {
  const remote =
    remotes.find(isCodeup) ??
    remotes[0] ??
    fail('This repository has no remote to push to.', 'Add its Codeup address with "git remote add origin".');
  const apiUrl = apiUrlOf(remote, env.CODEUP_API_URL);
  const isCentral = remote.host === CENTRAL_HOST || apiUrl === CENTRAL_API;
  const path = isCentral ? remote.path : remote.path.replace(/^codeup\//, '');
  const organization = flags.codeupOrg || env.CODEUP_ORG_ID || /^[\da-f]{24}(?=\/)/.exec(path)?.[0];
  const fix = "Set CODEUP_ORG_ID or pass --codeup-org. It is under Basic information in the organisation's settings.";
  const repo = flags.codeupRepo || env.CODEUP_REPO_ID || path;
  return {
    apiUrl,
    organization: isCentral
      ? (organization ?? fail("The remote does not give the Yunxiao organisation's id.", fix))
      : '',
    repo,
    repository: remote.host ? `${remote.host}/${path}`.toLowerCase() : repo,
    remote: remote.name,
    project: env.CODEUP_PROJECT_ID ?? '',
    target: env.CODEUP_TARGET_BRANCH ?? '',
    doneStatus: env.CODEUP_DONE_STATUS ?? '',
  };
}

export async function locate(query: SourceQuery, remotes: Remote[]): Promise<DetectedSource> {
  const [id, token, options] = await allOrProblems([
    () => (query.issue === null ? null : idOf(query.issue)),
    () => tokenOf(query),
    () => placeOf(query, remotes),
  ]);
  return { source: { kind: 'codeup', options, hasForge: true }, id, env: { CODEUP_TOKEN: token } };
}
