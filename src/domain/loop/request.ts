import type { Delivery } from '../delivery/delivery.js';
import type { Gates } from '../evidence/gate.js';
import type { RunRequest, Source } from '../run/request.js';
import { foldersOf, type MergePolicy, type Settings } from '../run/settings.js';
import type { Spend } from '../run/spend.js';
import type { Candidate } from './candidate.js';
import type { Subtask } from './plan.js';

/** What an ended run leaves for `-c`. */
export interface Carry {
  base: string;
  best: Candidate;
  /** A later fix that was paid for, but that the run ended too soon to judge. */
  unjudged: Candidate | null;
  round: number;
  gates: Gates;
  /** Subtasks not yet implemented. */
  todo: Subtask[];
  plannedUi: boolean;
  digest: string[];
  challenged: string[];
  guidance: string[];
  /** A review holds only for the issue text that it judged. */
  issueHash: string;
  delivery: Delivery;
  /** The policy, where a flag gave it. */
  merge: MergePolicy | null;
  account: string[];
  /** The folder that the run was started in. */
  folder?: string;
  /** By this run and those that it continues. */
  spend: Spend;
}

export interface IssueRequest extends RunRequest {
  issue: string;
  source: Source;
  /** Set by `-c` and by `approve`. The branch is continued even where history has nothing to carry over. */
  resume: { carry: Carry | null; isApproved?: true } | null;
  /** What the last run pushed, which this one may replace even when it starts afresh. */
  pushedBefore: string[];
  /** Prerequisites whose branches the work starts from. */
  builtOn: string[];
}

/** Going on after `--merge never` or `-p apps/web` must not drop that just because it was not typed again. */
export function settingsAfter(carry: Carry | null, given: Settings): Settings {
  const folders = foldersOf(given);
  const isDropped = carry?.folder && folders.work === folders.project;
  const settings = isDropped ? { ...given, folders: { ...folders, work: carry.folder ?? '' } } : given;
  return carry?.merge && !settings.mergeIsExplicit
    ? { ...settings, merge: carry.merge, mergeIsExplicit: true }
    : settings;
}
