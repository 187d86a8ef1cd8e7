import { join } from 'node:path';
import type { Flags } from '../config/load.js';
import { secretsIn } from '../config/secret-variables.js';
import { bodyOf, type Piece, sharedPart } from '../domain/prd/piece.js';
import { bindingPartOf, type Requirement, requirementsIn } from '../domain/prd/requirements.js';
import type { PrdResult } from '../domain/prd/run.js';
import { runId } from '../domain/run/request.js';
import { NO_SPEND, totalsOf } from '../domain/run/spend.js';
import { redactText } from '../domain/text/control-data.js';
import { allOrProblems, messageOf, UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import type { Connection, Started } from '../runs/launch.js';
import { findPlace, projectAt } from '../runs/project.js';
import type { RunRecord } from '../runs/records.js';
import { savedSplit } from '../runs/saved-split.js';
import { settingsAt } from '../runs/settings.js';
import { type AskOptions, fingerprint, startPrd } from '../runs/start-prd.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { withLock } from '../system/lock.js';
import { type Destination, issuesOf, keyOf, openDestination, type Prd, readPrd } from './split-source.js';

export interface SplitIssue extends Piece {
  /** Its id on the tracker, once it is there. */
  issue: string | null;
  /** By this call. */
  created: boolean;
}

/** The spending is this call's: none when an earlier answer is reused. */
export interface SplitResult extends PrdResult {
  /** The issues' folder or repository. */
  place: string;
  /** Each after those that it depends on. */
  issues: SplitIssue[];
  requirements: Requirement[];
  uncovered: Requirement[];
}

export interface SplitOptions extends AskOptions, Pick<Flags, 'issueSource' | 'issuesDir'> {
  labels?: string[];
  /** Pay for a new answer, although there is one for this text. */
  again?: boolean;
  /** Asked once, if any issue is missing. Without it, nothing is created. */
  confirm?(proposal: SplitResult): boolean | Promise<boolean>;
  /** Replaces the silent wait for the agent's run. */
  follow?(started: Started): Promise<RunRecord>;
}

interface Surroundings {
  home: Home;
  env: Environment;
  connect(): Promise<Connection>;
  follow(started: Started): Promise<RunRecord>;
}

function labelsOf({ labels = [] }: SplitOptions): string[] {
  const bad = labels.filter((label) => !label.trim() || label.length > 50 || /[,，、\p{Cc}]/u.test(label));
  const fix = 'Give one name of up to 50 characters, with no comma, to each --label.';
  if (bad.length > 0) throw new UserError(...bad.map((label) => ({ cause: `--label cannot be "${label}".`, fix })));
  return labels.map((label) => label.trim());
}

async function earlierIssues(prd: Prd, { before, read }: Destination) {
  const issues = await Promise.all(issuesOf(prd, before).ids.map(read));
  return issues.map(({ title, criteria }) => ({ title, criteria: criteria.map(({ text }) => text) }));
}

/** Fills in `issues` as it goes, so that a failure leaves a true account. */
async function createMissing(issues: SplitIssue[], prd: Prd, destination: Destination, labels: string[]) {
  const shared = sharedPart(bindingPartOf(redactor(secretsIn(destination.env))(prd.text)));
  const existing = issuesOf(prd, await destination.created());
  for (const piece of issues) {
    const { title, dependsOn } = piece;
    piece.issue = existing.titled(title);
    if (piece.issue) continue;
    const dependencies = issues.flatMap(({ id, issue }) => (issue && dependsOn.includes(id) ? issue : []));
    const body = bodyOf(piece, prd.name, dependencies, shared);
    piece.issue = await destination.create({ key: keyOf(prd, title), title, body, labels });
    piece.created = true;
  }
}

/** Gets a PRD's issues, from an agent or from its earlier answer, and creates those that are missing if allowed to. */
export async function split(file: string, options: SplitOptions, around: Surroundings): Promise<SplitResult> {
  const { home } = around;
  const found = await findPlace(options.project ?? '.', around.env);
  const { dir } = found;
  const [settings, prd, labels, destination] = await allOrProblems([
    () => settingsAt(found, options, around.env),
    () => readPrd(file, dir),
    () => labelsOf(options),
    () => openDestination(dir, options, around.env),
  ]);
  const { env, place } = destination;
  const redact = redactor(secretsIn(env));
  const requirements = requirementsIn(redact(prd.text));
  const name = `split-${fingerprint(prd.text)}`;
  const project = projectAt(dir, home);
  const run = runId(project, name);
  const saved = savedSplit(home, run);

  const ask = async () => {
    const earlier = await earlierIssues(prd, destination);
    const connection = { ...(await around.connect()), env };
    saved.question.write(redactText({ text: prd.text, requirements, earlier }, redact));
    if (options.again) saved.answer.remove();
    const task = { role: 'split', file: prd.file, name: run } as const;
    const started = await startPrd(connection, { dir, settings, name, title: `Split ${prd.name}`, task });
    return (await (options.follow ?? around.follow)(started)).view;
  };
  const reused = { ...NO_SPEND, status: 'completed', reason: null } as const;
  const asked = options.again || !saved.answer.read() ? await ask() : reused;
  const { status, reason } = asked;
  const pieces = (status === 'completed' && saved.answer.read()) || [];
  const existing = issuesOf(prd, destination.before);
  const issues = pieces.map((piece) => ({ ...piece, issue: existing.titled(piece.title), created: false }));
  const isCovered = ({ id }: Requirement) => pieces.some(({ covers }) => covers.includes(id));
  const uncovered = pieces.length > 0 ? requirements.filter((each) => !isCovered(each)) : [];
  const result = { run, status, reason, file: prd.file, ...totalsOf(asked), place, issues, requirements, uncovered };
  if (issues.every(({ issue }) => issue)) return result;

  const proposal: SplitResult = { ...result, status: 'needs_human', reason: 'creating the issues was not confirmed' };
  if (!(await options.confirm?.(structuredClone(proposal)))) return proposal;
  try {
    await withLock(join(home.dir, 'splits', `${project.id}.lock`), () =>
      createMissing(issues, prd, destination, labels),
    );
    return result;
  } catch (error) {
    return { ...result, status: 'failed', reason: redact(messageOf(error)) };
  }
}
