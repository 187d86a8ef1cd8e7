import { type Environment, environmentOf, type Home, openHome } from './adapters/home.js';
import type { Cleaned, CleanOptions } from './client/clean.js';
import { type Moment, readJournal } from './client/history.js';
import { type Connection, type Started, untilSwept } from './client/launch.js';
import { findProjectDir, projectAt } from './client/project.js';
import type { StartOptions } from './client/restart.js';
import { describeRun, listRuns, type RunRecord } from './client/runs.js';
import type { OptimizeOptions } from './client/start-experiment.js';
import { experimentName } from './domain/experiment/lab.js';
import { canonicalId, issueName } from './domain/issue.js';
import { UserError } from './domain/problems.js';
import { SIGNALS } from './domain/protocol.js';
import { runId } from './domain/request.js';
import { redactor, secretsIn } from './domain/secrets.js';
import type { View } from './domain/view.js';
import { connect, hasHistory, type Service } from './service/index.js';

export type { Entry } from './domain/journal.js';
export type { RunResult, Status } from './domain/result.js';
export type { ExperimentResult } from './domain/experiment/view.js';
export type { Cleaned, CleanOptions, Moment, OptimizeOptions, RunRecord, Started, StartOptions, View };
export { UserError };

export interface ClientOptions {
  /** What runs will see, and where `AUTORESEARCH_HOME` is read. Default: `process.env`. */
  env?: Record<string, string | undefined>;
  /** Where an issue id is looked up. Default: the current directory. */
  project?: string;
  /** Told of slow one-off work, such as installing the server. */
  onProgress?(line: string): void;
}

/** A run's id, an issue id in the current project, or a record that this client returned. */
export type RunRef = string | RunRecord;

const RECENT_RUNS = 20;

/** The typed API. It starts the embedded service when it first needs it; `close` it when done. */
export class Autoresearch {
  private readonly env: Environment;
  private readonly services = new Map<boolean, Promise<Service>>();
  private opened: Home | undefined;

  constructor(private readonly options: ClientOptions = {}) {
    this.env = environmentOf(options.env ?? process.env);
  }

  get home(): Home {
    this.opened ??= openHome(this.env);
    return this.opened;
  }

  /** Starts an issue, or attaches to its open run. Throws `UserError` before anything starts if the input is bad. */
  async start(issue: string | number, options: StartOptions = {}): Promise<Started> {
    const { checkIssue, startIssue } = await import('./client/start-issue.js');
    const checked = await checkIssue(String(issue), { project: this.options.project, ...options }, this.env);
    return startIssue(await this.connection(true), checked);
  }

  /** Starts the experiment loop, or attaches to its open run. With no file, `research.md` is looked for. */
  async optimize(file?: string, options: OptimizeOptions = {}): Promise<Started> {
    const { checkResearch, startExperiment } = await import('./client/start-experiment.js');
    const checked = await checkResearch(file, { project: this.options.project, ...options }, this.env);
    return startExperiment(await this.connection(true), checked);
  }

  /** Waits for a run to end, telling `onMoment` of every step from its start. */
  async follow(run: RunRef, onMoment: (moment: Moment) => void = () => {}): Promise<RunRecord> {
    const record = await this.resolve(run);
    const { service } = await this.connection(record.open);
    const id = record.view.run;
    const last = await readJournal(service, { id, firstExecution: record.firstExecution }, { follow: true, onMoment });
    const ended = (await this.patiently(service, () => describeRun(service.client, id, last))) ?? record;
    if (record.open) await untilSwept(this.home, ended);
    return ended;
  }

  /** Every step so far. */
  async journal(run: RunRef): Promise<Moment[]> {
    const { view, firstExecution } = await this.resolve(run);
    const { service } = await this.connection(false);
    const moments: Moment[] = [];
    await readJournal(service, { id: view.run, firstExecution }, { follow: false, onMoment: (m) => moments.push(m) });
    return moments;
  }

  /** Answers with the worker down. */
  async status(run: RunRef): Promise<RunRecord> {
    const name = typeof run === 'string' ? run : run.view.run;
    if (hasHistory(this.home, this.env)) {
      const { client } = (await this.connection(false)).service;
      const dir = await findProjectDir(this.options.project ?? '.', this.env).catch(() => null);
      const names = [issueName(canonicalId(name)), experimentName(name), name];
      const ids = [...(dir ? names.map((end) => runId(projectAt(dir, this.home), end)) : []), name];
      for (const id of ids.filter(Boolean)) {
        const record = await describeRun(client, id);
        if (record) return record;
      }
    }
    throw new UserError({
      cause: `There is no run "${name}".`,
      fix: 'Give an issue id from inside its project (or with -p), or a run id from `autoresearch status`.',
    });
  }

  /** Open and recent runs: of the `project` option if that was given, otherwise of every project. */
  async list(ended = RECENT_RUNS): Promise<RunRecord[]> {
    const { project } = this.options;
    const prefix = project ? `${projectAt(await findProjectDir(project, this.env), this.home).id}-` : null;
    if (!hasHistory(this.home, this.env)) return [];
    return listRuns((await this.connection(false)).service.client, { prefix, ended });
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
    const { loadContext } = await import('./activities/context.js');
    // The run may know secrets that this shell does not, such as those in its `copy` files.
    const { secrets = [] } = loadContext(this.home, record.view.key, new AbortController().signal) ?? {};
    return this.signal(record, SIGNALS.steer, redactor([...secrets, ...secretsIn(this.env)])(text));
  }

  /** Answers a run that waits for a person's word. */
  async approve(run: RunRef, { reject = false } = {}): Promise<RunRecord> {
    const record = await this.status(run);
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
    const record = await this.status(run);
    return record.open ? this.follow(await this.signal(record, SIGNALS.abort)) : record;
  }

  /** The run's page in the Web UI, where the UI's address is known. */
  async url(run: RunRef): Promise<string | null> {
    const { view } = await this.resolve(run);
    return (await this.connection(false)).service.runUrl(view.run);
  }

  /** Removes ended runs' worktrees and old logs: of the `project` option if that was given, otherwise of every project. */
  async clean(options: CleanOptions = {}): Promise<Cleaned> {
    const { project } = this.options;
    const { clean } = await import('./client/clean.js');
    return clean(this.home, project ? await findProjectDir(project, this.env) : null, options);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.services.values()].map(async (service) => (await service).close()));
    this.services.clear();
  }

  private async resolve(run: RunRef): Promise<RunRecord> {
    return typeof run === 'string' ? this.status(run) : run;
  }

  private async signal(run: RunRef, name: string, ...args: unknown[]): Promise<RunRecord> {
    const record = await this.status(run);
    if (!record.open) {
      const cause = `The run ${record.view.run} has ended (${record.view.status}), so there is nothing to ${name}.`;
      throw new UserError({ cause, fix: 'Start it again with -c or --again.' });
    }
    const { client } = (await this.connection(true)).service;
    await client.workflow.getHandle(record.view.run).signal(name, ...args);
    return record;
  }

  /** For a call that may meet a server which has just been killed. */
  private async patiently<T>(service: Service, call: () => Promise<T>): Promise<T> {
    return call().catch(() => service.revive().then(call));
  }

  private async connection(worker: boolean): Promise<Connection> {
    const { home, env } = this;
    const known = this.services.get(true) ?? this.services.get(worker);
    const connecting = known ?? connect(home, env, { worker, onProgress: this.options.onProgress });
    if (!known) this.services.set(worker, connecting);
    const service = await connecting.catch((error) => {
      this.services.delete(worker);
      throw error;
    });
    if (known) await service.revive();
    return { home, env, service };
  }
}
