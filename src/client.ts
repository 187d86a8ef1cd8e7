import type { Backlog } from './adapters/platforms/backlog.js';
import type { Cleaned, CleanOptions } from './client/clean.js';
import type { Moment } from './client/history.js';
import type { Preview } from './client/preview.js';
import { type ClientOptions, RunReader, type RunRef } from './client/reader.js';
import type { SplitOptions, SplitResult } from './client/split.js';
import { secretsIn } from './config/secret-variables.js';
import type { View } from './domain/journal/view.js';
import { SIGNALS } from './domain/run/protocol.js';
import { UserError } from './domain/text/problems.js';
import { redactor } from './domain/text/secrets.js';
import type { Started } from './runs/launch.js';
import type { RunRecord } from './runs/records.js';
import type { StartOptions } from './runs/restart.js';
import type { BatchSchedule } from './runs/schedules.js';
import type { BatchOptions } from './runs/start-batch.js';
import type { OptimizeOptions } from './runs/start-experiment.js';
import type { PrdOptions } from './runs/start-prd.js';
import { hasHistory } from './service/index.js';

export type { BatchResult } from './domain/batch/view.js';
export type { ExperimentResult } from './domain/experiment/view.js';
export type { Entry } from './domain/journal/entry.js';
export type { PrdResult } from './domain/prd/run.js';
export type { RunResult, Status } from './domain/run/result.js';
export type {
  Backlog,
  BatchOptions,
  BatchSchedule,
  Cleaned,
  CleanOptions,
  ClientOptions,
  Moment,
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
};
export { UserError };

/** The typed API. It starts the embedded service when it first needs it; `close` it when done. */
export class Autoresearch extends RunReader {
  /** Starts an issue, or attaches to its open run. Throws `UserError` before anything starts if the input is bad. */
  async start(issue: string | number, options: StartOptions = {}): Promise<Started> {
    const { checkIssue, startIssue } = await import('./runs/start-issue.js');
    const checked = await checkIssue(String(issue), { project: this.options.project, ...options }, this.env);
    return startIssue(await this.connection(true), checked);
  }

  /** What `start` would use, and what to beware of. Starts nothing. */
  async preview(issue: string | number, options: StartOptions = {}): Promise<Preview> {
    const { checkIssue } = await import('./runs/start-issue.js');
    const { previewOf } = await import('./client/preview.js');
    return previewOf(await checkIssue(String(issue), { project: this.options.project, ...options }, this.env));
  }

  /** Starts the experiment loop, or attaches to its open run. With no file, `research.md` is looked for. */
  async optimize(file?: string, options: OptimizeOptions = {}): Promise<Started> {
    const { checkResearch, startExperiment } = await import('./runs/start-experiment.js');
    const checked = await checkResearch(file, { project: this.options.project, ...options }, this.env);
    return startExperiment(await this.connection(true), checked);
  }

  /** Starts a batch of the named issues, or of all open ones, or attaches to the same batch if it is open. */
  async batch(issues: (string | number)[] = [], options: BatchOptions = {}): Promise<Started> {
    const checked = await this.checkBatch(issues, options);
    return (await import('./runs/start-batch.js')).startBatch(await this.connection(true), checked);
  }

  /** What that batch would do, in order. Starts nothing. */
  async backlog(issues: (string | number)[] = [], options: BatchOptions = {}): Promise<Backlog> {
    return (await this.checkBatch(issues, options)).backlog;
  }

  /** Starts that batch whenever `cron` says, in local time. */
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
    const checked = await checkIdea(idea, { project: this.options.project, ...options }, this.env);
    return startPrd(await this.connection(true), checked);
  }

  /** Splits a PRD into issues and, if `confirm` agrees, creates those that are missing. An earlier answer is reused. */
  async split(file: string, options: SplitOptions = {}): Promise<SplitResult> {
    const { split } = await import('./client/split.js');
    const follow = ({ record }: Started) => this.follow(record);
    const around = { home: this.home, env: this.env, connect: () => this.connection(true), follow };
    return split(file, { project: this.options.project, ...options }, around);
  }

  /** One self-contained HTML page about a run, a batch or an experiment. */
  async report(run: RunRef): Promise<string> {
    return (await import('./report/index.js')).buildReport(this, await this.status(run), this.env);
  }

  /** Lets the step in hand finish, then waits. */
  pause(run: RunRef): Promise<RunRecord> {
    return this.signal(run, SIGNALS.pause);
  }

  resume(run: RunRef): Promise<RunRecord> {
    return this.signal(run, SIGNALS.resume);
  }

  /** Gives the next agent call some guidance. */
  async steer(run: RunRef, text: string): Promise<RunRecord> {
    if (!text.trim())
      throw new UserError({ cause: 'The guidance is empty.', fix: 'Say what the next agent should know.' });
    const record = await this.resolve(run);
    const { loadContext } = await import('./activities/run/context.js');
    // The run may know secrets that this shell does not, such as those in its `copy` files.
    const { secrets = [] } = loadContext(this.home, record.view.key, new AbortController().signal) ?? {};
    return this.signal(record, SIGNALS.steer, redactor([...secrets, ...secretsIn(this.env)])(text));
  }

  /** Answers a run that waits for a person's word. Where it has ended for want of that, returns a new run that delivers. */
  async approve(run: RunRef, { reject = false } = {}): Promise<RunRecord> {
    const record = await this.find(run);
    if (!record.open && record.view.approvable && !reject) {
      return (
        await (
          await import('./runs/approve.js')
        ).startApproved(await this.connection(true), record, (await this.place())?.dir ?? null)
      ).record;
    }
    if (record.open && !record.view.awaitsDecision) {
      const cause = `The run ${record.view.run} has nothing to approve yet.`;
      throw new UserError({
        cause,
        fix: 'A run asks under --merge approve once its change is open, and under human_review.',
      });
    }
    return this.signal(record, reject ? SIGNALS.reject : SIGNALS.approve);
  }

  /** Ends the run now, and resolves when its processes are gone. An ended run is returned as it is. */
  async abort(run: RunRef): Promise<RunRecord> {
    const record = await this.find(run);
    return record.open ? this.follow(await this.signal(record, SIGNALS.abort)) : this.status(record);
  }

  /** Removes ended runs' checkouts and old logs: of the `project` option if that was given, otherwise of every project. */
  async clean(options: CleanOptions = {}): Promise<Cleaned> {
    const { project } = this.options;
    const { clean } = await import('./client/clean.js');
    return clean(this.home, this.env, { here: await this.place(), isOnlyHere: Boolean(project) }, options);
  }

  private async checkBatch(issues: (string | number)[], options: BatchOptions) {
    const { checkBatch } = await import('./runs/start-batch.js');
    return checkBatch(
      issues.flatMap((issue) => String(issue).split(',').filter(Boolean)),
      { project: this.options.project, ...options },
      this.env,
    );
  }

  private async signal(run: RunRef, name: string, ...args: unknown[]): Promise<RunRecord> {
    const record = await this.find(run);
    if (!record.open) {
      const cause = `The run ${record.view.run} has ended (${record.view.status}), so there is nothing to ${name}.`;
      throw new UserError({ cause, fix: 'Start it again with -c or --again.' });
    }
    const { client } = (await this.connection(true)).service;
    await client.workflow.getHandle(record.view.run).signal(name, ...args);
    return record;
  }
}
