import type { Usage } from './agent-reply.js';
import type { Settings } from './settings.js';
import type { Allotment, CallKind, Peak } from './share.js';

export interface Project {
  /** The top of the user's checkout, or the folder in it that has a `.autoresearch` of its own. */
  dir: string;
  /** Readable and unique: the start of every run id. */
  id: string;
}

/** What a run knows of the batch that it belongs to. */
export interface Membership {
  id: string;
  key: string;
  siblingsSpend: Usage;
  limitedUntil: Record<string, number>;
  /** The batch is a watch, which has no end, and a new budget each day. */
  isWatch?: true;
}

/** What a run has given up its slot in a batch for. It takes one again with its next agent call. */
export type Aside = 'pause' | 'delivery';

/** A run's wish to make a call, until that call has ended. */
export interface Claim extends CallKind {
  /** Tells it from the run's earlier claims. */
  number: number;
  /** The batch's answer. */
  allotment: Allotment | null;
}

/** What a batch tells a run that has asked for a share. */
export interface Grant extends Membership {
  claim: Claim;
}

/** What a run tells its batch. Each report replaces the last. */
export interface SpendReport {
  /** The batch's key. */
  key: string;
  ownSpend: Usage;
  uncountedCalls: number;
  peaks: Peak[];
  claim: Claim | null;
  aside?: Aside;
  limitedUntil: Record<string, number>;
}

/** The user's checkout as it was when the run, or its batch, was asked for. */
export interface UsersOutset {
  /** What work with no forge starts from. Null in a repository with no commit. */
  commit: string | null;
  branch: string | null;
  /** The branch that was checked out, which need not be the target. */
  checkedOut?: string | null;
  /** Its name among the repository's worktrees; empty for the main one. */
  worktree: string;
  /** For a batch: a copy of the project's prompts and issue files. */
  filesDir?: string;
}

/** What every kind of run is started with. */
export interface RunRequest {
  /** The run id, which is the workflow id. A later run of the same issue has the same one. */
  id: string;
  /** Unique to this start: it names the run's folder, refs and markers. */
  key: string;
  title: string;
  project: Project;
  settings: Settings;
  /** The home that does the work. */
  host: string;
  /** Whether the cluster knows this product's search attributes. */
  searchable: boolean;
  /** There is a webhook. Its address is a secret, so it travels with the environment. */
  notifies?: boolean;
  batch?: Membership;
  outset?: UsersOutset;
  /** What the owner has told its agents before it began. */
  guidance?: string[];
}

/** Where an issue lives and where its change goes. */
export interface Source {
  kind: string;
  /** What the adapters need to find them. Never a secret. With a forge, `repository` names it, the same on every machine. */
  options: Record<string, string>;
  /** Whether changes are proposed and merged there. Otherwise they stay on a local branch. */
  hasForge: boolean;
  /** The issues are files in the checkout, although changes go to a forge. */
  localIssues?: boolean;
}

/** Whether the issues are on a service, which any machine can reach and where only a person reopens one. */
export function isHosted({ hasForge, localIssues }: Source): boolean {
  return hasForge && !localIssues;
}

export interface Signed<R extends RunRequest> {
  request: R;
  signature: string;
}

/** The one function that makes workflow ids. */
export function runId(project: Project, name: string): string {
  return `${project.id}-${name}`;
}

export function branchOf({ branchPrefix = 'autoresearch/' }: Settings, name: string): string {
  return `${branchPrefix}${name}`;
}
