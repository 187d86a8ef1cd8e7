import { execa } from 'execa';
import * as z from 'zod';
import { canonicalId } from '../../../domain/issue/issue.js';
import { allOrProblems, UserError } from '../../../domain/text/problems.js';
import type { Environment } from '../../../system/environment.js';
import type { Remote } from '../../git/remote-address.js';
import type { DetectedSource, SourceQuery } from '../common/platform.js';
import { checkedToken } from '../common/token.js';
import { apiUrlOf, isCloud, isGitHub, webHost } from './hosts.js';

/** A GitHub source's `options`. */
export const placeSchema = z.object({
  apiUrl: z.string(),
  /** The origin of its web pages and of git over https. */
  webUrl: z.string(),
  owner: z.string(),
  repo: z.string(),
  remote: z.string(),
  repository: z.string(),
  /** The variable that holds the token. */
  variable: z.string(),
});
export type Place = z.infer<typeof placeSchema>;

const REPOSITORY = /^(?:([^/\s]+)\/)?([\w.-]+)\/([\w.-]+)$/;
const ISSUE_URL = /^https?:\/\/([^/]+)\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)(?:[/?#].*)?$/i;
const CLOUD_TOKENS = ['GH_TOKEN', 'GITHUB_TOKEN'] as const;
const SERVER_TOKENS = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'] as const;

const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

function repositoryOf(remotes: Remote[], env: Environment) {
  const hosted = remotes.find((each) => isGitHub(each, env)) ?? remotes.find(({ host }) => host !== null);
  const [, named, owner, repo] = REPOSITORY.exec(env.GH_REPO || (hosted?.path ?? '')) ?? [];
  if (!owner || !repo) {
    const cause = env.GH_REPO ? `GH_REPO cannot be "${env.GH_REPO}".` : 'No git remote names a GitHub repository.';
    throw new UserError({ cause, fix: 'Run this in a clone of the repository, or set GH_REPO to owner/name.' });
  }
  const path = `${owner}/${repo}`;
  // A mirror or a path may stand for the repository; a fork may not, since its branches are somewhere else.
  const isOther = ({ name }: Remote) => remotes.some((each) => each.name === name && isGitHub(each, env));
  const remote = env.GH_REPO
    ? (remotes.find((each) => same(each.path, path)) ?? remotes.find((each) => !isOther(each)))
    : hosted;
  if (!remote) {
    throw new UserError({ cause: `No git remote points at ${path}.`, fix: 'Add one with "git remote add".' });
  }
  const ofRemote = env.GH_REPO && !isGitHub(remote, env) ? null : remote.host;
  const host = webHost((env.GH_REPO && named) || ofRemote || env.GH_HOST || 'github.com');
  return { owner, repo, remote: remote.name, host };
}

function addressesOf(host: string, env: Environment) {
  const apiUrl = (env.GITHUB_API_URL || apiUrlOf(host)).replace(/\/+$/, '');
  const url = /^https?:\/\/[^@]+$/i.test(apiUrl) && URL.canParse(apiUrl) ? new URL(apiUrl) : null;
  if (url) return { apiUrl, webUrl: `${url.protocol}//${webHost(url.host)}` };
  const fix = 'Use one such as https://github.example.com/api/v3, with no password in it.';
  throw new UserError({ cause: 'GITHUB_API_URL is not the address of an API.', fix });
}

async function tokenFor(host: string, env: Environment): Promise<{ variable: string; token: string }> {
  const own = isCloud(host) ? CLOUD_TOKENS : SERVER_TOKENS;
  // A token for github.com goes to another host only when the user has named that host's API.
  const variable = [...own, ...(env.GITHUB_API_URL ? CLOUD_TOKENS : [])].find((name) => env[name]?.trim());
  const found = (name: string, text = '') => ({
    variable: name,
    token: checkedToken(text.trim(), 'GitHub', `Put the token, and nothing else, in ${name}.`),
  });
  if (variable) return found(variable, env[variable]);
  const options = { env, extendEnv: false, stdin: 'ignore', timeout: 20_000, reject: false } as const;
  const { failed, stdout } = await execa('gh', ['auth', 'token', '--hostname', host], options);
  if (!failed && stdout.trim()) return found(own[0], stdout);
  const fix = `Set ${own[0]}, or run "gh auth login". For issues in local files, pass --issue-source=local.`;
  throw new UserError({ cause: `There is no GitHub token for ${host}.`, fix });
}

function idOf(written: string, hosts: string[], path: string): string {
  const [, host, ofUrl, number] = ISSUE_URL.exec(written.trim()) ?? [];
  if (host && ofUrl && !(hosts.includes(webHost(host)) && same(ofUrl, path))) {
    const fix = `Run this in a clone of ${ofUrl}, or name one with -p.`;
    throw new UserError({ cause: `${written} belongs to another repository than ${hosts[0]}/${path}.`, fix });
  }
  const id = canonicalId(number ?? written);
  if (/^[1-9]\d{0,9}$/.test(id)) return id;
  throw new UserError({ cause: `"${written}" is not a GitHub issue.`, fix: 'Give its number or its URL.' });
}

export async function locate({ issue, env }: SourceQuery, remotes: Remote[]): Promise<DetectedSource> {
  const { host, ...found } = repositoryOf(remotes, env);
  const path = `${found.owner}/${found.repo}`;
  const addresses = addressesOf(host, env);
  const served = new URL(addresses.webUrl).host;
  const [id, { variable, token }] = await allOrProblems([
    () => (issue === null ? null : idOf(issue, [served, host], path)),
    () => tokenFor(served, env),
  ]);
  const options: Place = { ...addresses, ...found, variable, repository: `${served}/${path}`.toLowerCase() };
  return { source: { kind: 'github', options, hasForge: true }, id, env: { [variable]: token } };
}
