import type { Delivery } from '../delivery/delivery.js';
import type { Gates } from '../evidence/gate.js';
import type { RunRequest, Source } from '../run/request.js';
import { type AgentSettings, foldersOf, type MergePolicy, type Settings } from '../run/settings.js';
import type { Spend } from '../run/spend.js';
import type { Candidate } from './candidate.js';
import type { Subtask } from './plan.js';
import type { Stack } from './stack.js';

/** What the owner said with `revise`, until an agent has acted on it. */
export interface Revision {
  text: string;
  /** The question that it answers. */
  question?: string;
  /** What stood in the last run's way. */
  left: string[];
}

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
  decisions?: string[];
  subject?: string;
  /** What an agent has asked the owner. */
  question?: string;
  revision?: Revision;
  stack?: Stack;
  /** See `editionOf`. */
  edition?: string;
  /** The folder that the run was started in. */
  folder?: string;
  /** By this run and those that it continues. */
  spend: Spend;
}

/** What trusted people had said and done when a batch last looked at an issue. */
export interface Heard {
  /** The ids of replies, on the issue and on its change. */
  replies: string[];
  /** The latest trusted labelling with each label, which is in lower case. */
  labellings: { label: string; id: string }[];
}

export interface IssueRequest extends RunRequest {
  issue: string;
  source: Source;
  /** Set by `-c` and by `approve`. The branch is continued even where history has nothing to carry over. `tip` is where the last run left it. */
  resume: { carry: Carry | null; isApproved?: true; tip?: string | null } | null;
  /** The key of the issue's last run, whose checkout a person may have worked in. */
  lastKey?: string;
  /** The id of the latest change from the issue's branch when the run began. Any other is a rival's. */
  knownChange?: string | null;
  /** What the last run pushed, which this one may replace even when it starts afresh. */
  pushedBefore: string[];
  /** Prerequisites whose branches the work starts from. */
  builtOn: string[];
  /** The criteria that the owner has added with `revise`. */
  criteria?: string[];
  revision?: Revision;
  /** A batch has chosen it, by this label or by none, so its text must be one that a writer has offered. */
  offeredBy?: { label: string | null };
  heard?: Heard;
  /** The digest of the issue as its batch read it, for the standing of a run that fails to read it. */
  issueHash?: string;
  /** The issue was closed already when the run began, so its being closed stops nothing. */
  isPastClosing?: boolean;
  /** Set by `merge`: the local branch that the change is to land on. */
  landsOn?: string;
  /** By all of the issue's earlier runs. */
  earlier?: Spend;
}

/** What the owner chose for a run, which going on must not drop just because it was not typed again. */
export interface Choices {
  merge?: MergePolicy;
  target?: string;
  agents?: string[];
  /** The folder that it was started in. */
  folder?: string;
  guidance?: string[];
  criteria?: string[];
  /** What the run was allowed to change. That holds for as long as its change is only revised or landed. */
  permits?: Pick<Settings, 'allow' | 'allowTestChanges'>;
}

export function choicesIn({ settings, guidance, criteria }: IssueRequest): Choices {
  const { merge, mergeIsExplicit, explicit, agents, targetBranch, folders, allow, allowTestChanges } = settings;
  return {
    ...{ guidance, criteria, permits: { allow, allowTestChanges } },
    merge: mergeIsExplicit ? merge : undefined,
    target: targetBranch ?? undefined,
    agents: explicit?.includes('agents') ? agents.map(({ name }) => name) : undefined,
    folder: folders?.work,
  };
}

/** `chosenAgents` looks up the agents that were chosen. */
export function settingsAfter(choices: Choices, given: Settings, chosenAgents: () => AgentSettings[]): Settings {
  const { merge, target, agents, folder } = choices;
  const [folders, explicit] = [foldersOf(given), given.explicit ?? []];
  return {
    ...given,
    ...(folder && folders.work === folders.project && { folders: { ...folders, work: folder } }),
    ...(merge && !given.mergeIsExplicit && { merge, mergeIsExplicit: true }),
    ...(target && !explicit.includes('targetBranch') && { targetBranch: target }),
    ...(agents &&
      !explicit.includes('agents') && { agents: chosenAgents(), explicit: [...explicit, 'agents' as const] }),
  };
}

export function withPermits(settings: Settings, { permits }: Choices): Settings {
  const allow = [...new Set([...settings.allow, ...(permits?.allow ?? [])])];
  return { ...settings, allow, allowTestChanges: settings.allowTestChanges || permits?.allowTestChanges === true };
}
