import { canonicalId } from '../../../domain/issue/issue.js';
import { allOrProblems, UserError } from '../../../domain/text/problems.js';
import type { Remote } from '../../git/remote-address.js';
import type { DetectedSource, SourceQuery } from '../common/platform.js';
import { issuesDirOf } from '../local/issue-files.js';
import { findProgram } from './cli.js';
import { isICode } from './hosts.js';

const CARD = /^(?:https?:\/\/\S+\/issue\/)?([\w-]+)-(\d+)(?:[/?#]\S*)?$/;

function repositoryOf(remotes: Remote[]) {
  const remote = remotes.find(isICode) ?? remotes[0];
  if (remote) return { remote: remote.name, repository: remote.path };
  const fix = 'Add its iCode address with "git remote add origin".';
  throw new UserError({ cause: 'This repository has no remote to push to.', fix });
}

/** A card's number, from that number, from `space-12` or from its URL. */
export function sequenceOf(written: string, space: string): string {
  const [, named, number] = CARD.exec(written.trim()) ?? [];
  if (named && named.toLowerCase() !== space.toLowerCase()) {
    throw new UserError({ cause: `${written} is not a card of the space ${space}.`, fix: `Pass --space=${named}.` });
  }
  const id = canonicalId(number ?? written);
  if (/^[1-9]\d{0,9}$/.test(id)) return id;
  throw new UserError({ cause: `"${written}" is not an iCafe card.`, fix: 'Give its number or its URL.' });
}

export async function locateCards(
  { issue, flags, env }: SourceQuery<'space'>,
  remotes: Remote[],
): Promise<DetectedSource> {
  const space = flags.space || env.ICAFE_SPACE || CARD.exec(issue ?? '')?.[1];
  const findCard = () => {
    if (space) return { space, id: issue === null ? null : sequenceOf(issue, space) };
    const fix = 'Pass --space or set ICAFE_SPACE. For issues in local files, pass --issue-source=icode.';
    throw new UserError({ cause: 'No iCafe space is named.', fix });
  };
  const [card, repository] = await allOrProblems([
    findCard,
    () => repositoryOf(remotes),
    () => findProgram('icafe-cli', env),
    () => findProgram('icode-cli', env),
  ]);
  const options = { ...repository, space: card.space, doneStatus: env.ICAFE_DONE_STATUS ?? '' };
  return { source: { kind: 'baidu', options, hasForge: true }, id: card.id, env: {} };
}

export async function locateFiles({ issue, flags, env, git }: SourceQuery, remotes: Remote[]): Promise<DetectedSource> {
  const [repository] = await allOrProblems([() => repositoryOf(remotes), () => findProgram('icode-cli', env)]);
  const options = { ...repository, dir: issuesDirOf(git.dir, flags.issuesDir) };
  const source = { kind: 'icode', options, hasForge: true, localIssues: true };
  return { source, id: issue === null ? null : canonicalId(issue), env: {} };
}
