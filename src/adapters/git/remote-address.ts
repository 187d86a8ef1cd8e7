import { execa } from 'execa';
import type { Git } from './git.js';

export interface Remote {
  name: string;
  /** Lower case, with the port of a web address. Null for a path on this machine. */
  host: string | null;
  /** Such as `https://example.com`, for a web address. */
  origin?: string;
  /** Such as `owner/name`. */
  path: string;
}

const WITH_SCHEME = /^[a-z][a-z+]*:\/\//i;
const SCP_STYLE = /^(?:[^@/]+@)?(\w[\w.-]*):(.*)$/;

function addressOf(url: string): Omit<Remote, 'name'> & { ssh: boolean } {
  if (WITH_SCHEME.test(url) && URL.canParse(url)) {
    const { protocol, origin, host, hostname, pathname: path } = new URL(url);
    if (protocol.startsWith('http')) return { host, origin, path, ssh: false };
    return { host: hostname || null, path, ssh: /ssh/.test(protocol) };
  }
  const [, host, path] = SCP_STYLE.exec(url) ?? [];
  return { host: host ?? null, path: path ?? url, ssh: host !== undefined };
}

/** People with two accounts give a host another name in their ssh config. `-G` prints it and connects to nothing. */
async function behindAlias(git: Git, host: string): Promise<string> {
  const options = { env: git.env, extendEnv: false, stdin: 'ignore', timeout: 5000, reject: false } as const;
  const { stdout } = await execa('ssh', ['-G', '--', host], options);
  return /^hostname (\S+)$/m.exec(stdout ?? '')?.[1] ?? host;
}

/** `origin` first. A remote is listed under each address it has: as written, and after `insteadOf` or an ssh alias. */
export async function remotesOf(git: Git): Promise<Remote[]> {
  const [written, expanded] = await Promise.all([
    git.ask(['config', '--get-regexp', '^remote\\..*\\.url$']),
    git.ask(['remote', '--verbose']),
  ]);
  const entries = [
    ...(written ?? '').matchAll(/^remote\.(\S+)\.url (.+)$/gm),
    ...(expanded ?? '').matchAll(/^(\S+)\t(.+) \(fetch\)/gm),
  ].map(([, name = '', url = '']) => ({ name, url }));
  const distinct = [...new Map(entries.map((entry) => [`${entry.name} ${entry.url}`, entry])).values()];
  const remotes = await Promise.all(
    distinct.map(async ({ name, url }) => {
      const { host, origin, path, ssh } = addressOf(url);
      const hosts = new Set(ssh && host ? [await behindAlias(git, host), host] : [host]);
      const bare = path.replace(/^\/+|(\.git)?\/*$/g, '');
      return [...hosts].map((each) => ({ name, origin, host: each?.toLowerCase() ?? null, path: bare }));
    }),
  );
  return remotes.flat().sort((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
}
