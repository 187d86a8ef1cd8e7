// Finds a repository on a forge that people also host themselves.

import { canonicalId } from '../../../domain/issue/issue.js';
import { allOrProblems, UserError } from '../../../domain/text/problems.js';
import type { Environment } from '../../../system/environment.js';
import type { Remote } from '../../git/remote-address.js';
import type { Declaration } from './declaration.js';
import type { DetectedSource, Platform, SourceQuery } from './platform.js';
import { checkedToken } from './token.js';

export interface Server {
  /** For `--issue-source`. */
  name: string;
  title: string;
  tokenVariable: string;
  urlVariable: string;
  /** Its public services. Any other host gets the token only where the user has asked for that. */
  hosts: string[];
  /** How many parts a repository's path has. Null where groups nest. */
  depth: number | null;
}

/** Such a source's `options`. */
export type ServerPlace = Record<'webUrl' | 'path' | 'remote' | 'repository', string>;

const ISSUE_URL = /^https?:\/\/(.+?)(?:\/-)?\/(?:issues|work_items)\/(\d+)(?:[/?#].*)?$/i;

const PUBLIC_FORGES = ['github.com', 'gitlab.com', 'gitea.com', 'codeberg.org', 'bitbucket.org'];

const hostnameOf = (host: string | null) => host?.replace(/:\d+$/, '');

function namedUrl({ urlVariable }: Server, env: Environment): URL | null {
  const typed = env[urlVariable]?.trim().replace(/(\/api\/v\d)?\/*$/, '');
  const address = typed?.includes('://') ? typed : `https://${typed}`;
  return typed && /^https?:\/\/[^@]+$/i.test(address) && URL.canParse(address) ? new URL(address) : null;
}

function isOn(server: Server, { host }: Remote, env: Environment): boolean {
  const named = namedUrl(server, env);
  return named ? hostnameOf(host) === named.hostname : server.hosts.includes(hostnameOf(host) ?? '');
}

export function declarationOf(server: Server, load: () => Promise<Platform>) {
  return {
    name: server.name,
    flags: {},
    secretVariables: [server.tokenVariable],
    // With no token, the project's issues stay local files.
    claims: (remotes, env) => Boolean(env[server.tokenVariable]) && remotes.some((remote) => isOn(server, remote, env)),
    load,
  } satisfies Declaration;
}

function placeOf(server: Server, remotes: Remote[], env: Environment): ServerPlace {
  const { title, urlVariable, depth } = server;
  const named = namedUrl(server, env);
  if (env[urlVariable]?.trim() && !named) {
    const fix = 'Use one such as https://git.example.com, with no password in it.';
    throw new UserError({ cause: `${urlVariable} is not the address of a server.`, fix });
  }
  // A server's ssh often has another name than its pages.
  const mayBe = ({ host, origin }: Remote) => host !== null && !PUBLIC_FORGES.includes(host) && !(named && origin);
  const remote = remotes.find((each) => isOn(server, each, env)) ?? remotes.find(mayBe);
  if (!remote?.path.includes('/')) {
    const cause = `No git remote names a repository on ${named ? named.host : title}.`;
    throw new UserError({ cause, fix: `Run this in a clone of the repository, or correct ${urlVariable}.` });
  }
  const parts = remote.path.split('/');
  const under = named?.pathname.replace(/^\/|\/$/g, '') ?? parts.slice(0, depth ? -depth : 0).join('/');
  const path = under && remote.path.startsWith(`${under}/`) ? remote.path.slice(under.length + 1) : remote.path;
  const origin = named?.origin ?? remote.origin ?? `https://${remote.host}`;
  const webUrl = `${origin}${under && '/'}${under}`;
  return { webUrl, path, remote: remote.name, repository: `${webUrl.split('://')[1]}/${path}`.toLowerCase() };
}

function tokenOf({ title, tokenVariable }: Server, env: Environment): string {
  const token = env[tokenVariable]?.trim();
  if (token) return checkedToken(token, title, `Put the token, and nothing else, in ${tokenVariable}.`);
  const fix = `Set ${tokenVariable}. For issues in local files, pass --issue-source=local.`;
  throw new UserError({ cause: `There is no ${title} token.`, fix });
}

function idOf({ title }: Server, { repository }: ServerPlace, written: string): string {
  const [, ofUrl, number] = ISSUE_URL.exec(written.trim()) ?? [];
  if (ofUrl && ofUrl.toLowerCase() !== repository) {
    const fix = `Run this in a clone of ${ofUrl}, or name one with -p.`;
    throw new UserError({ cause: `${written} belongs to another repository than ${repository}.`, fix });
  }
  const id = canonicalId(number ?? written);
  if (/^[1-9]\d{0,9}$/.test(id)) return id;
  throw new UserError({ cause: `"${written}" is not a ${title} issue.`, fix: 'Give its number or its URL.' });
}

export async function locateOn(
  server: Server,
  { issue, env }: SourceQuery,
  remotes: Remote[],
): Promise<DetectedSource> {
  const options = placeOf(server, remotes, env);
  const [id, token] = await allOrProblems([
    () => (issue === null ? null : idOf(server, options, issue)),
    () => tokenOf(server, env),
  ]);
  return { source: { kind: server.name, options, hasForge: true }, id, env: { [server.tokenVariable]: token } };
}

export function placeIn({ webUrl = '', path = '', remote = '', repository = '' }: Record<string, string>): ServerPlace {
  return { webUrl, path, remote, repository };
}
