// Standings are blobs of JSON under our own refs, so they outlive history and move with the repository.
import { basename } from 'node:path';
import { readBlobs } from '../adapters/git/diffs.js';
import type { Git } from '../adapters/git/git.js';
import { type Issue, issueName } from '../domain/issue/issue.js';
import { choicesIn, type IssueRequest } from '../domain/loop/request.js';
import { commentsIn, STANDING_FORMAT, type Standing, wordingOf } from '../domain/loop/standing.js';
import { UserError } from '../domain/text/problems.js';
import { oneLine } from '../domain/text/text.js';
import { digest } from '../system/digest.js';
import { readRecord } from '../system/files.js';
import { type RunFolder, startOf } from './folder.js';

/** `folder` is that of the project's `.autoresearch`, from the top. */
const refsOf = (folder: string) => `refs/autoresearch/standings/${folder ? digest(folder, 8) : 'top'}`;

const MOST_CRITERIA = 20;

export const hashOf = (issue: Issue) => digest(wordingOf(issue));

export const digestOfComment = (text: string) => digest(oneLine(text), 12);

/** What a run's folder notes of its issue before secrets are masked, to compare with the issue as it is later. */
export const digestsOf = (issue: Issue) => ({ hash: hashOf(issue), comments: commentsIn(issue).map(digestOfComment) });

export async function worktreeOf(git: Git): Promise<string> {
  const [own, common] = (await git.run(['rev-parse', '--git-dir', '--git-common-dir'])).split('\n');
  return own !== common && /\/worktrees\/[^/]+$/.test(own ?? '') ? basename(own ?? '') : '';
}

/** A project's standings, or those of one issue number, the latest first. */
export async function readStandings(git: Git, folder: string, issue?: string): Promise<Standing[]> {
  const pattern = issue === undefined ? refsOf(folder) : `${refsOf(folder)}/${issueName(issue)}`;
  const ids = (await git.run(['for-each-ref', '--format=%(objectname)', pattern])).split('\n').filter(Boolean);
  const all: Standing[] =
    ids.length > 0 ? [...(await readBlobs(git, ids)).values()].map((text) => JSON.parse(text)) : [];
  const newer = all.find(({ format }) => format > STANDING_FORMAT);
  if (newer) {
    const cause = `A newer autoresearch has worked on issue ${newer.view.issue} in this repository.`;
    throw new UserError({ cause, fix: 'Upgrade this one.' });
  }
  return all.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

export async function writeStanding(git: Git, folder: string, standing: Standing): Promise<void> {
  const { issue, source } = standing.view;
  const blob = await git.run(['hash-object', '-w', '--stdin'], { input: JSON.stringify(standing) });
  await git.setRefs({ [`${refsOf(folder)}/${issueName(issue)}/${source}`]: blob });
}

/** The latest of an issue from one kind of source. */
export async function readStanding(git: Git, folder: string, issue: string, source: string): Promise<Standing | null> {
  return (await readStandings(git, folder, issue)).find(({ view }) => view.source === source) ?? null;
}

/** The standing of a run, with what its folder still knows. */
export function standingOf(
  { view, carry }: Pick<Standing, 'view' | 'carry'>,
  folder: RunFolder,
  endedAt: Date | null,
): Standing {
  const request = readRecord<IssueRequest>(folder.request);
  const issue = readRecord<Issue & Partial<ReturnType<typeof digestsOf>>>(folder.issue);
  return {
    format: STANDING_FORMAT,
    ...{ view, carry, startedAt: startOf(view.key), endedAt: endedAt?.toISOString() ?? null },
    choices: request ? choicesIn(request) : { merge: carry?.merge ?? undefined, folder: carry?.folder },
    source: request?.source ?? null,
    hash: issue ? (issue.hash ?? hashOf(issue)) : (request?.issueHash ?? null),
    criteria: issue?.criteria.slice(0, MOST_CRITERIA).map(({ text }) => text),
    labels: issue?.labels,
    comments: issue ? (issue.comments ?? digestsOf(issue).comments) : undefined,
    heard: request?.heard,
    batchKey: request?.batch?.key,
    target: request?.outset?.branch ?? null,
    tip: view.commit,
    worktree: request ? (request.outset?.worktree ?? '') : null,
    path: folder.open,
  };
}
