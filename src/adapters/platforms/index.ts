import { canonicalId } from '../../domain/issue/issue.js';
import type { Source } from '../../domain/run/request.js';
import { UserError } from '../../domain/text/problems.js';
import type { Environment } from '../../system/environment.js';
import { type Remote, remotesOf } from '../git/remote-address.js';
import { isICode } from './baidu/hosts.js';
import type { DetectedSource, OpenSource, Platform, SourceQuery, Surroundings } from './common/platform.js';
import { claimsGitHub } from './github/hosts.js';
import { issuesDirOf } from './local/issue-files.js';
import { hasLocalIssue, localTracker } from './local/tracker.js';
import { isCodeup } from './yunxiao/hosts.js';

interface Registration {
  kind: string;
  claims(remotes: Remote[], env: Environment): boolean;
  /** Loaded on first use, so that a run pays only for the platform that it is on. */
  load(): Promise<{ platform: Platform }>;
}

const PLATFORMS: Registration[] = [
  { kind: 'baidu', claims: (remotes) => remotes.some(isICode), load: () => import('./baidu/index.js') },
  {
    kind: 'icode',
    claims: () => false,
    load: async () => ({ platform: (await import('./baidu/index.js')).icodeAlone }),
  },
  { kind: 'codeup', claims: (remotes) => remotes.some(isCodeup), load: () => import('./yunxiao/index.js') },
  { kind: 'github', claims: claimsGitHub, load: () => import('./github/index.js') },
];

async function platformNamed(kind: string): Promise<Platform> {
  const found = PLATFORMS.find((each) => each.kind === kind);
  if (found) return (await found.load()).platform;
  const kinds = ['local', ...PLATFORMS.map((each) => each.kind)].join(', ');
  throw new UserError({ cause: `Unknown issue source "${kind}".`, fix: `Give --issue-source one of: ${kinds}.` });
}

/** The flag decides, then `--issues-dir` or a matching local file, then the git remote. Otherwise it is local. */
export async function detectSource(query: SourceQuery): Promise<DetectedSource> {
  const { git, issue, flags, env } = query;
  const dir = issuesDirOf(git.dir, flags.issuesDir);
  const isUrl = /^https?:\/\//i.test(issue ?? '');
  const looksLocal = () => flags.issuesDir !== undefined || hasLocalIssue(dir, issue);
  const asked = flags.issueSource ?? (!isUrl && looksLocal() ? 'local' : null);
  const remotes = asked === 'local' ? [] : await remotesOf(git);
  // A mirror on another platform does not move the project there.
  const main = remotes.filter(({ name }) => name === remotes[0]?.name);
  const kind = asked ?? PLATFORMS.find(({ claims }) => claims(main, env))?.kind ?? 'local';
  if (kind !== 'local') return (await platformNamed(kind)).locate(query, remotes);
  if (isUrl) {
    const fix = 'Run this in a clone of the repository that the issue belongs to, or name one with -p.';
    throw new UserError({ cause: `${issue} is not an issue of this project, whose issues are local files.`, fix });
  }
  return {
    source: { kind, options: { dir }, hasForge: false },
    id: issue === null ? null : canonicalId(issue),
    env: {},
  };
}

export async function openSource(source: Source, surroundings: Surroundings): Promise<OpenSource> {
  if (source.kind === 'local') return { tracker: localTracker(source.options.dir ?? ''), forge: null };
  return (await platformNamed(source.kind)).open(source, surroundings);
}
