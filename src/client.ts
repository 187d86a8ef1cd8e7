import type { Backlog } from './adapters/platforms/backlog.js';
import type { CheckOptions } from './client/check.js';
import type { Cleaned, CleanOptions } from './client/clean.js';
import { RunController } from './client/controller.js';
import type { ExperimentPreview } from './client/experiment-preview.js';
import type { Moment } from './client/history.js';
import type { Preview } from './client/preview.js';
import type { ClientOptions, RunRef } from './client/reader.js';
import type { SplitOptions, SplitResult } from './client/split.js';
import { secretsIn } from './config/secret-variables.js';
import type { CheckResult } from './domain/evidence/check.js';
import type { View } from './domain/journal/view.js';
import type { Morning } from './domain/morning/morning.js';
import { requireFitGuidance } from './domain/run/guidance.js';
import { UserError } from './domain/text/problems.js';
import { redactor } from './domain/text/secrets.js';
import type { Started } from './runs/launch.js';
import type { RunRecord } from './runs/records.js';
import type { BatchSchedule } from './runs/schedules.js';
import type { BatchOptions, WatchOptions } from './runs/start-batch.js';
import type { OptimizeOptions } from './runs/start-experiment.js';
import type { MergeOptions } from './runs/start-merge.js';
import type { StartOptions } from './runs/start-options.js';
import type { PrdOptions } from './runs/start-prd.js';
import { hasHistory } from './service/index.js';

export type { DiffOptions } from './client/diff.js';
export type { MorningOptions } from './client/morning.js';
export type { Waiting } from './client/waiting.js';
export type { BatchResult } from './domain/batch/view.js';
export type { CheckedStep, CheckProgress } from './domain/evidence/check.js';
export type { ExperimentResult } from './domain/experiment/view.js';
export type { Entry } from './domain/journal/entry.js';
export type { Item, ListedBatch, MergedItem, WaitingItem } from './domain/morning/morning.js';
export type { PrdResult } from './domain/prd/run.js';
export type { RunResult, Status } from './domain/run/result.js';
export type {
  Backlog,
  BatchOptions,
  BatchSchedule,
  CheckOptions,
  CheckResult,
  Cleaned,
  CleanOptions,
  ClientOptions,
  ExperimentPreview,
  MergeOptions,
  Moment,
  Morning,
  OptimizeOptions,
  PrdOptions,
  Preview,
  RunRecord,
  RunRef,
  SplitOptions,
  SplitResult,
  Started,
  StartOptions,
  View,
  WatchOptions,
};
export { UserError };

export type ReviseOptions = Omit<StartOptions, 'continue' | 'again' | 'forget'>;

const idsIn = (issues: (string | number)[]) => issues.flatMap((issue) => String(issue).split(',').filter(Boolean));

/** The typed API. It starts the embedded service when it first needs it; `close` it when done. */
export class Autoresearch extends RunController {
  /** Starts an issue, or attaches to its open run. Throws `UserError` before anything starts if the input is bad. */
  async start(issue: string | number, options: StartOptions = {}): Promise<Started> {
    const { checkIssue, startIssue } = await import('./runs/start-issue.js');
    const checked = await checkIssue(String(issue), this.inProject(options), this.env);
    return startIssue(await this.connection(true), checked);
  }

  /** Answers an ended run's question, or asks it for more. The new run goes on from the kept work. */
  async revise(issue: string | number, text: string, options: ReviseOptions = {}): Promise<Started> {
    requireFitGuidance(text);
    const { checkIssue, startIssue } = await import('./runs/start-issue.js');
    const checked = await checkIssue(...(await this.withSource(issue, options)), this.env);
    const { copiedSecrets } = await import('./project/copies.js');
    const redact = redactor([...secretsIn(checked.env), ...copiedSecrets(checked.top, checked.settings.copy)]);
    return startIssue(await this.connection(true), { ...checked, mode: 'revise', text: redact(text.trim()) });
  }

  /** Lands completed local changes on their target, in dependency order. Several issues make a batch. */
  async merge(issues: string | number | (string | number)[], options: MergeOptions = {}): Promise<Started> {
    const named = await Promise.all(idsIn([issues].flat()).map((issue) => this.withSource(issue, options)));
    const { checkMerge } = await import('./runs/start-merge.js');
    const start = await checkMerge(
      named.map(([id]) => id),
      named[0]?.[1] ?? options,
      this.env,
    );
    return start(await this.connection(true));
  }

  /** What `start` would use, and what to beware of. Starts nothing. */
  async preview(issue: string | number, options: StartOptions = {}): Promise<Preview> {
    const { checkIssue } = await import('./runs/start-issue.js');
    const { previewOf } = await import('./client/preview.js');
    return previewOf(await checkIssue(String(issue), this.inProject(options), this.env));
  }

  /** Runs set-up, the gates and the UI gate on the project's files as they are, with no agent and no service. */
  async check(options: CheckOptions = {}): Promise<CheckResult> {
    return (await import('./client/check.js')).check(this.inProject(options), this.env);
  }

  /** Starts the experiment loop, or attaches to its open run. With no file, `research.md` is looked for. */
  async optimize(file?: string, options: OptimizeOptions = {}): Promise<Started> {
    const { checkResearch, startExperiment } = await import('./runs/start-experiment.js');
    const checked = await checkResearch(file, this.inProject(options), this.env);
    return startExperiment(await this.connection(true), checked);
  }

  /** What `optimize` would run, and about how many calls it takes. Starts nothing. */
  async previewExperiment(file?: string, options: OptimizeOptions = {}): Promise<ExperimentPreview> {
    const { checkResearch } = await import('./runs/start-experiment.js');
    const { experimentPreviewOf } = await import('./client/experiment-preview.js');
    const checked = await checkResearch(file, this.inProject(options), this.env);
    return experimentPreviewOf(checked, this.env);
  }

  /** Starts a batch of the named issues, or of all open ones, or attaches to the same batch if it is open. */
  async batch(issues: (string | number)[] = [], options: BatchOptions = {}): Promise<Started> {
    const checked = await this.checkBatch(issues, options);
    return (await import('./runs/start-batch.js')).startBatch(await this.connection(true), checked);
  }

  /** Takes up issues as trusted people label them, until it is aborted. Attaches to an open watch of the same label. */
  async watch(options: WatchOptions): Promise<Started> {
    const { checkWatch, startBatch } = await import('./runs/start-batch.js');
    const checked = await checkWatch(this.inProject(options), this.env);
    return startBatch(await this.connection(true), checked);
  }

  /** What a batch would do, in order. Starts nothing. */
  async backlog(issues: (string | number)[] = [], options: BatchOptions = {}): Promise<Backlog> {
    return (await this.checkBatch(issues, options)).backlog;
  }

  /** Starts a batch whenever `cron` says, in local time. */
  async schedule(cron: string, issues: (string | number)[] = [], options: BatchOptions = {}): Promise<BatchSchedule> {
    const checked = await this.checkBatch(issues, options);
    return (await import('./runs/schedules.js')).createSchedule(await this.connection(true), cron, options, checked);
  }

  async schedules(): Promise<BatchSchedule[]> {
    if (!hasHistory(this.home, this.env)) return [];
    return (await import('./runs/schedules.js')).listSchedules(await this.connection(false));
  }

  async unschedule(id: string): Promise<void> {
    return (await import('./runs/schedules.js')).removeSchedule(await this.connection(false), id);
  }

  /** Starts a run that writes a PRD. Once it has completed, its view has the `file`. */
  async prd(idea: string, options: PrdOptions = {}): Promise<Started> {
    const { checkIdea, startPrd } = await import('./runs/start-prd.js');
    const checked = await checkIdea(idea, this.inProject(options), this.env);
    return startPrd(await this.connection(true), checked);
  }

  /** Splits a PRD into issues and, if `confirm` agrees, creates those that are missing. An earlier answer is reused. */
  async split(file: string, options: SplitOptions = {}): Promise<SplitResult> {
    const { split } = await import('./client/split.js');
    const follow = ({ record }: Started) => this.follow(record);
    const around = { home: this.home, env: this.env, connect: () => this.connection(true), follow };
    return split(file, this.inProject(options), around);
  }

  /** One self-contained HTML page about a run, a batch or an experiment, or about what `morning` has returned. */
  async report(run: RunRef | Morning): Promise<string> {
    if (typeof run === 'object' && 'needsYou' in run) return (await import('./report/morning.js')).morningReport(run);
    return (await import('./report/index.js')).buildReport(this, await this.status(run), this.env);
  }

  /** Removes ended runs' checkouts and old logs: of the `project` option if that was given, otherwise of every project. */
  async clean(options: CleanOptions = {}): Promise<Cleaned> {
    const { project } = this.options;
    const { clean } = await import('./client/clean.js');
    return clean(this.home, this.env, { here: await this.place(), isOnlyHere: Boolean(project) }, options);
  }

  private inProject<O extends { project?: string }>(options: O): O {
    return { project: this.options.project, ...options };
  }

  /** A run's id names its issue too. The issue is looked for where its last run found it, unless the options say otherwise. */
  private async withSource<O extends ReviseOptions>(name: string | number, options: O): Promise<[string, O]> {
    const asked = this.inProject(options);
    const { lastSource } = await import('./runs/follow-up.js');
    const { issue, flags } = await lastSource(String(name), asked, this.env);
    return [issue, { ...asked, ...flags }];
  }

  private async checkBatch(issues: (string | number)[], options: BatchOptions) {
    const { checkBatch } = await import('./runs/start-batch.js');
    return checkBatch(idsIn(issues), this.inProject(options), this.env);
  }
}
