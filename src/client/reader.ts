import type { Client } from '@temporalio/client';
import { Git } from '../adapters/git/git.js';
import type { ListedBatch, Morning } from '../domain/morning/morning.js';
import { UserError } from '../domain/text/problems.js';
import { startOf } from '../runs/folder.js';
import { type Connection, untilSwept } from '../runs/launch.js';
import { listRuns } from '../runs/listing.js';
import { outcomesFromFolders } from '../runs/past.js';
import { findPlace, type Place, projectAt } from '../runs/project.js';
import { describeRun, type RunRecord, runsWithId } from '../runs/records.js';
import { connect, hasHistory, type Service } from '../service/index.js';
import { type Environment, environmentOf } from '../system/environment.js';
import { type Home, openHome } from '../system/home.js';
import type { DiffOptions } from './diff.js';
import type { Sources } from './gather.js';
import { type Moment, readJournal } from './history.js';
import type { MorningOptions } from './morning.js';
import { runNamed } from './names.js';
import { withOutcomes } from './outcomes.js';
import type { Waiting } from './waiting.js';

export interface ClientOptions {
  /** What runs will see, and where `AUTORESEARCH_HOME` is read. Default: `process.env`. */
  env?: Record<string, string | undefined>;
  /** Where an issue id is looked up. Default: the current directory. */
  project?: string;
  /** Told of slow one-off work, such as installing the server. */
  onProgress?(line: string): void;
}

/** A run's id or key, an issue id in the current project, or a record that this client returned. */
export type RunRef = string | RunRecord;

const RECENT_RUNS = 20;

/** The connection to the service, and all that only reads runs. */
export class RunReader {
  protected readonly env: Environment;
  private readonly services = new Map<boolean, Promise<Service>>();
  private opened: Home | undefined;

  constructor(protected readonly options: ClientOptions = {}) {
    this.env = environmentOf(options.env ?? process.env);
  }

  get home(): Home {
    this.opened ??= openHome(this.env);
    return this.opened;
  }

  /** Waits for a run to end, telling `onMoment` of every step from its start. */
  async follow(run: RunRef, onMoment: (moment: Moment) => void = () => {}): Promise<RunRecord> {
    const record = await this.resolve(run);
    if (!record.firstExecution) return record;
    const { service } = await this.connection(record.open);
    const id = record.view.run;
    const last = await readJournal(service, record, { follow: true, onMoment });
    const ended = (await this.patiently(service, () => describeRun(service.client, id, last))) ?? record;
    if (record.open) await untilSwept(this.home, ended);
    return withOutcomes({ home: this.home, env: this.env, service }, ended);
  }

  /** Every step so far. */
  async journal(run: RunRef): Promise<Moment[]> {
    const record = await this.resolve(run);
    if (!record.firstExecution) return [];
    const { service } = await this.connection(false);
    const moments: Moment[] = [];
    await readJournal(service, record, { follow: false, onMoment: (m) => moments.push(m) });
    return moments;
  }

  /** Answers with the worker down. How an issue's run ended is checked against its repository and its forge. */
  async status(run: RunRef): Promise<RunRecord> {
    const record = await this.find(run);
    if (record.view.kind !== 'batch') return this.upToDate(record);
    if (record.firstExecution) return withOutcomes(await this.connection(false), record);
    return { ...record, view: { ...record.view, outcomes: outcomesFromFolders(this.home, record) } };
  }

  /** What has merged, what needs the owner, what is still running and what it cost, over the last day or `since`. */
  async morning(options: MorningOptions = {}): Promise<Morning> {
    return (await import('./morning.js')).morningOf(await this.sources(), options);
  }

  /** The project's batches, the latest first. Each one's `key` opens it, wherever a run is asked for. */
  async batches(): Promise<ListedBatch[]> {
    return (await import('./morning.js')).allBatches(await this.sources());
  }

  /** The steps that a batch's issues took while it was open. An issue may have been run again since. */
  async journalOfIssues({ view, startedAt, endedAt }: RunRecord): Promise<Moment[]> {
    const client = await this.history();
    if (!client || view.kind !== 'batch') return [];
    const [from, to] = [new Date(Math.min(startedAt.getTime(), Date.parse(startOf(view.key)))), endedAt ?? new Date()];
    const moments: Moment[] = [];
    for (const id of new Set(view.outcomes.flatMap(({ result }) => (result.agentCalls > 0 ? result.run : [])))) {
      for await (const run of runsWithId(client, id, (each) => each.startTime <= to && (each.closeTime ?? to) >= from))
        moments.push(...(await this.journal(run)).filter(({ at }) => at >= from && at <= to));
    }
    return moments;
  }

  private async sources(): Promise<Sources> {
    const { home, env } = this;
    return { home, env, place: await this.place(), history: () => this.history(), status: (key) => this.status(key) };
  }

  private async upToDate(record: RunRecord): Promise<RunRecord> {
    if (record.open || record.isEarlier || record.view.kind !== 'issue') return record;
    return (await import('./up-to-date.js')).upToDate(this.home, this.env, record, await this.place());
  }

  private async history(): Promise<Client | null> {
    return hasHistory(this.home, this.env) ? (await this.connection(false)).service.client : null;
  }

  protected async find(run: RunRef): Promise<RunRecord> {
    if (typeof run !== 'string' && run.isEarlier) return run;
    const name = typeof run === 'string' ? run : run.view.run;
    const client = await this.history();
    const exact = client && name && (await describeRun(client, name));
    if (exact) return exact;
    if (typeof run !== 'string' && !run.open) return run;
    const found = await runNamed({ home: this.home, env: this.env, client, place: await this.place() }, name);
    if (found) return found;
    throw new UserError({
      cause: `There is no run "${name}".`,
      fix: 'Give an issue id from inside its project (or with -p), or an id from `autoresearch status` or `status --batches`.',
    });
  }

  /** Open and recent runs: of the `project` option if that was given, otherwise of every project. */
  async list(ended = RECENT_RUNS): Promise<RunRecord[]> {
    const records = await this.listIn(this.options.project ? await this.place() : null, ended);
    return Promise.all(records.map((record) => this.upToDate(record)));
  }

  /** What waits for the owner, each with the command to type: among `listed` runs, and the current project's older ones. */
  async waiting(listed?: RunRecord[]): Promise<Waiting[]> {
    const [{ olderIssues, waitingAmong }, place] = [await import('./waiting.js'), await this.place()];
    const recent = listed ?? (await this.list());
    const older = place ? await olderIssues(place, this.env, recent) : [];
    return waitingAmong([...recent, ...(await Promise.all(older.map((each) => this.upToDate(each))))], this.env, place);
  }

  /** The change of an issue or an experiment, as a patch. Empty where there is none. */
  async diff(run: RunRef | number, options: DiffOptions = {}): Promise<string> {
    const record = await this.find(typeof run === 'number' ? String(run) : run);
    return (await import('./diff.js')).diffOf(record, await this.place(), this.env, options);
  }

  /** With the current project's issues that history has lost, or has under the id of an earlier path. */
  private async listIn(only: Place | null, ended: number): Promise<RunRecord[]> {
    const [client, place] = await Promise.all([this.history(), this.place()]);
    const prefix = only && `${projectAt(only.dir, this.home, only.anchor).id}-`;
    const listed = client ? await listRuns(client, { prefix, ended }) : [];
    if (!place) return listed;
    const [{ readStandings }, { fromStanding }] = await Promise.all([
      import('../runs/standings.js'),
      import('../runs/recall.js'),
    ]);
    const standings = await readStandings(new Git(place.top, this.env), place.folders.project);
    const lost = standings.filter(({ view }) => !listed.some((record) => record.view.run === view.run));
    const room = Math.max(0, ended - listed.filter(({ open }) => !open).length);
    return [...listed, ...lost.slice(0, room).map((standing) => fromStanding(standing).record)];
  }

  /** Null outside a repository, unless the project was named: then that is an error. */
  protected place(): Promise<Place | null> {
    const { project } = this.options;
    return project ? findPlace(project, this.env) : findPlace('.', this.env).catch(() => null);
  }

  /** The run that started last: in the current project, or outside any project, anywhere. */
  async latest(): Promise<RunRecord> {
    const place = await this.place();
    const here = (await this.listIn(place, RECENT_RUNS)).toSorted(
      (a, b) => b.startedAt.getTime() - a.startedAt.getTime(),
    );
    // A batch's children start after it, and are part of it.
    const [newest] = here;
    const batch = here.find(
      ({ view, endedAt }) =>
        view.kind === 'batch' && view.project === newest?.view.project && (!endedAt || endedAt >= newest.startedAt),
    );
    if (newest) return this.status(batch ?? newest);
    throw new UserError({
      cause: `There is no run${place ? ` in ${place.dir}` : ''} yet.`,
      fix: 'Start one with `autoresearch start <issue>`, or name one that `autoresearch status` lists.',
    });
  }

  /** The Web UI, or a run's page in it, where its address is known. */
  async url(run?: RunRef): Promise<string | null> {
    const record = run === undefined ? null : await this.resolve(run);
    const { service } = await this.connection(false);
    const url = record ? service.runUrl(record.view.run) : service.uiUrl;
    return url && record?.isEarlier && record.firstExecution ? `${url}/${record.firstExecution}/history` : url;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.services.values()].map(async (service) => (await service).close()));
    this.services.clear();
  }

  protected async resolve(run: RunRef): Promise<RunRecord> {
    return typeof run === 'string' ? this.find(run) : run;
  }

  /** For a call that may meet a server which has just been killed. */
  private async patiently<T>(service: Service, call: () => Promise<T>): Promise<T> {
    return call().catch(() => service.revive().then(call));
  }

  protected async connection(worker: boolean): Promise<Connection & { service: Service }> {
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
