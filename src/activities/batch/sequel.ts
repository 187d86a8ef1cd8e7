// Asks the tracker and the forge what trusted people have said since an issue's last run.
import type { Client } from '@temporalio/client';
import type { Git } from '../../adapters/git/git.js';
import type { Forge } from '../../adapters/platforms/common/forge.js';
import type { Reply, Tracker } from '../../adapters/platforms/common/tracker.js';
import { type BatchRequest, isUnattended } from '../../domain/batch/board.js';
import type { Issue } from '../../domain/issue/issue.js';
import type { Heard } from '../../domain/loop/request.js';
import {
  decideSequel,
  heardIdOf,
  isLabelledAnew,
  labellingsOf,
  requestIdOf,
  type Sequel,
  unheard,
  withHeard,
} from '../../domain/loop/sequel.js';
import type { Standing } from '../../domain/loop/standing.js';
import type { IssueView } from '../../domain/loop/view.js';
import { foldersOf } from '../../domain/run/settings.js';
import { factsAbout } from '../../runs/facts.js';
import { recall } from '../../runs/recall.js';
import { digestOfComment, readStanding, writeStanding } from '../../runs/standings.js';
import type { Home } from '../../system/home.js';

interface OfferedIssue {
  git: Git;
  tracker: Tracker;
  forge: Forge | null;
  /** The id of the issue's run. */
  id: string;
  issue: Issue;
}

/** `requestIds` are those of the replies on the issue's change. */
export type FoundSequel = { heard?: Heard; requestIds?: string[] } & (
  | Exclude<Sequel, { kind: 'rest' }>
  | { kind: 'rest'; view: IssueView }
);

/** Adds to what the issue's standing has heard, if it has one and no run is open. */
export async function noteHeard(git: Git, batch: BatchRequest, issue: string, heard: Heard): Promise<void> {
  const { project } = foldersOf(batch.settings);
  const standing = await readStanding(git, project, issue, batch.source.kind);
  if (standing?.endedAt) await writeStanding(git, project, { ...standing, heard: withHeard(standing.heard, heard) });
}

/** The replies on the issue's change, without those that its run has had as a maintainer's request. */
async function repliesOnChange(forge: Forge | null, { carry }: Standing): Promise<Reply[]> {
  const { change, requests = {} } = carry?.delivery ?? {};
  const replies = (change && (await forge?.repliesOn?.(change))) ?? [];
  return replies.filter(({ id }) => !(requestIdOf(id) in requests));
}

async function isReleased(forge: Forge | null, { view, carry }: Standing): Promise<boolean> {
  const { change, pushed } = carry?.delivery ?? {};
  // Asked as for a landing, the forge tells of threads while CI runs too.
  const now = view.isHeld && change && (await forge?.inspect(change, pushed?.at(-1) ?? '', { isLanding: true }));
  return !!now && now.state === 'open' && now.head === pushed?.at(-1) && !now.holds?.length && !now.requests.length;
}

export async function findSequel(
  home: Home,
  client: Client,
  batch: BatchRequest,
  offered: OfferedIssue,
): Promise<FoundSequel> {
  const { git, tracker, forge, id, issue } = offered;
  const { label, lands } = batch.selection;
  if (lands || issue.state === 'closed') return { kind: 'usual' };
  const folder = foldersOf(batch.settings).project;
  const last = await recall(home, client, { git, folder, id, issue: issue.id, source: batch.source.kind });
  const standing = last && !last.record.open && !last.elsewhere ? last.standing : null;
  if (!isUnattended(batch) && !standing?.view.awaitsAnswer) return { kind: 'usual' };
  const word = await tracker.wordOn(issue.id, label ?? '');
  const heardOf = (replies: Reply[]) => ({
    replies: replies.map((reply) => reply.id),
    labellings: labellingsOf(label, word.labelling),
  });
  if (!standing) return { kind: 'usual', heard: heardOf(word.replies) };

  const facts = await factsAbout(git, folder, standing, issue, forge);
  // What a person says as they close a change asks for no other.
  const onChange = facts.change === 'waiting' ? await repliesOnChange(forge, standing) : [];
  const all = [...word.replies, ...onChange.map((reply) => ({ ...reply, id: heardIdOf(reply.id) }))];
  const digested = all.map((reply) => ({ ...reply, digest: digestOfComment(reply.text) }));
  // A standing that knows of no comments, as one from another host's history, cannot tell which are new.
  const canTell = standing.comments !== undefined || standing.heard !== undefined;
  const replies = canTell ? unheard(digested, standing).map(({ text }) => text) : [];
  const news = {
    replies,
    isLabelledAnew: label !== null && isLabelledAnew(standing, label, word.labelling),
    isReleased: await isReleased(forge, standing),
  };
  const sequel = decideSequel(standing, facts, news, { key: batch.key, isUnattended: isUnattended(batch) });
  // A run that goes on takes this into its own standing.
  if (sequel.kind === 'rest' || sequel.kind === 'usual') await noteHeard(git, batch, issue.id, heardOf(all));
  const view = { ...standing.view, merged: facts.change === 'merged' };
  if (sequel.kind === 'rest') return { kind: 'rest', view };
  const requestIds = sequel.kind === 'revise' ? onChange.map((reply) => requestIdOf(reply.id)) : [];
  return { ...sequel, heard: heardOf(all), requestIds };
}
