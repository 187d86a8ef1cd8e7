import * as z from 'zod';
import type { IssueDraft } from '../../../domain/issue/draft.js';
import type { HostedIssue } from '../../../domain/issue/hosted.js';
import type { Issue } from '../../../domain/issue/issue.js';
import type { Pages } from './http.js';

/** An issue as a forge lists it. `author` is null for a deleted account. */
export interface Filed extends Omit<HostedIssue, 'comments' | 'dependencies'>, Pick<Issue, 'reopened'> {
  author: string | null;
  /** What the forge says of its last update, of any kind. */
  updated: string;
  /** False where the list says that nothing blocks it. */
  mayBeBlocked: boolean;
  /** Why it is left alone unless it is named. */
  busy?: string;
}

export interface Comment {
  id: number;
  author: string | null;
  body: string;
}

/** For a deed's `at`. */
export const timeSchema = z.string().transform(Date.parse);

/** Something done to an issue. `by` is null where the forge does not say, and `at` is in epoch milliseconds. */
export type Deed = { by: string | null; at: number } & ({ kind: 'title' | 'body' } | Labelling);
export type Labelling = { kind: 'label'; label: string; id: number };

/** A forge's own calls for issues. `forgeTracker` has the rules. */
export interface IssueHost {
  readonly webUrl: string;
  /** The repository's, such as `owner/name`. */
  readonly path: string;
  readonly longestText: number;
  /** It may not tell when a description was edited. `historyOf` then gives the latest time that it may have been. */
  readonly hidesEdits?: true;
  /** Whose token this is. */
  login(): Promise<string>;
  canWrite(login: string): Promise<boolean>;
  /** It refuses a change's number. */
  get(id: string): Promise<Filed>;
  /** Of an issue or a change in any repository. */
  stateOf(path: string, id: string): Promise<Pick<Issue, 'state' | 'abandoned'>>;
  /** It may give more than those with the label. */
  open(label: string | null): Promise<Filed[]>;
  /** Those that an issue can have, an organisation's or a group's included, and how to add one. */
  labels(): Promise<{ names: string[]; create: string }>;
  /** Open or closed, newest first. */
  filedBy(login: string, pages: Pages): Promise<Filed[]>;
  /** The ids of the issues in this repository that block one. */
  blockersOf(id: string): Promise<string[]>;
  /** Labels put on, and edits. */
  historyOf(id: string): Promise<Deed[]>;
  /** People's, oldest first. */
  commentsOn(id: string): Promise<Comment[]>;
  /** Adds one, or replaces that with the id given. */
  comment(id: string, body: string, replaces: number | undefined): Promise<unknown>;
  create(issue: Omit<IssueDraft, 'key'>): Promise<string>;
  close(id: string): Promise<unknown>;
  /** `text` is the title and the description. `branch` is null for one from a fork. */
  openChanges(): Promise<{ url: string; text: string; branch: string | null }[]>;
  image(address: string): Promise<Buffer | null>;
}

/** For a forge that keeps no reason for closing an issue. */
export function isDeclinedBy(labels: string[]): boolean {
  return labels.some((label) => /won['’]?t[ _-]?(fix|do)|duplicate|invalid|not[ _-]?planned/i.test(label));
}
