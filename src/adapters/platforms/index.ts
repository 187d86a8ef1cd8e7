import { canonicalId } from '../../domain/issue/issue.js';
import type { Source } from '../../domain/run/request.js';
import { UserError } from '../../domain/text/problems.js';
import type { Environment } from '../../system/environment.js';
import type { Git } from '../git/git.js';
import { remotesOf } from '../git/remote-address.js';
import type { DetectedSource, OpenSource, Platform, SourceQuery, Surroundings } from './common/platform.js';
import { PLATFORMS, SOURCE_NAMES } from './declared.js';
import { issuesDirOf } from './local/issue-files.js';
import { hasLocalIssue, localTracker } from './local/tracker.js';

async function platformNamed(name: string): Promise<Platform> {
  const found = PLATFORMS.find((each) => each.name === name);
  if (found) return found.load();
  const fix = `Give --issue-source one of: ${SOURCE_NAMES.join(', ')}.`;
  throw new UserError({ cause: `Unknown issue source "${name}".`, fix });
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
  const kind = asked ?? PLATFORMS.find(({ claims }) => claims(main, env))?.name ?? 'local';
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

/** Opens a source that an earlier run has found, with any token that is kept outside the environment. */
export async function reopenSource(source: Source, git: Git): Promise<OpenSource & { env: Environment }> {
  // It may fail for want of a flag that the source has by now.
  const found = await detectSource({ git, issue: null, flags: { issueSource: source.kind }, env: git.env }).catch(
    () => null,
  );
  const env = { ...git.env, ...found?.env };
  return { ...(await openSource(source, { git, env })), env };
}
