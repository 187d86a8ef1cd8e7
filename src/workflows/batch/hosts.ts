import { isCancellation } from '@temporalio/workflow';
import type { ChildOrder, Opened } from '../../activities/types.js';
import { isWatch } from '../../domain/batch/board.js';
import { budgetUnderWatch } from '../../domain/run/budget.js';
import { causeOf, RunEnded } from '../run/ending.js';
import { activities, activitiesOn, PASSED_OVER_MS, quickActivities } from '../run/policies.js';
import type { BatchRun } from './run.js';

/** Decides which host does each issue of a batch. */
export class Hosts {
  /** Where each issue that is being opened has been offered. */
  private readonly offered = new Map<string, string>();
  private readonly passedOverUntil = new Map<string, number>();
  /** Those that were offered an issue, the latest last. */
  private lastOffered: string[] = [];

  constructor(private readonly run: BatchRun) {}

  /** Offers an issue to the least busy host, then to the batch's own. Earlier work decides for the host that has it. */
  async open(order: Omit<ChildOrder, 'budget'>): Promise<Exclude<Opened, { kind: 'elsewhere' | 'refused' }>> {
    const { settings, source, host: own } = this.run.request;
    const summary = `open issue ${order.issue}`;
    const ask = (on: ReturnType<typeof activities>) => {
      const timeMs = settings.budget.timeMs && this.run.withinTime(settings.budget.timeMs);
      const budget = isWatch(this.run.request) ? budgetUnderWatch(settings.budget) : { ...settings.budget, timeMs };
      return on.openChild(this.run.input, { ...order, budget });
    };
    const host = await this.choose(order.issue);
    let opened = host === own ? null : await this.offer(host, () => ask(activitiesOn(host, summary, 'briefly')));
    opened ??= await ask((source.hasForge ? activities : quickActivities)(summary));
    while (opened.kind === 'elsewhere') {
      const holder: string = opened.host;
      const back = () => this.offer(holder, () => ask(activitiesOn(holder, summary, 'for a while')));
      const answer: Opened | null = await this.run.waitingFor(
        `${holder}, which has the earlier work on issue ${order.issue}`,
        back,
      );
      opened = answer ?? { kind: 'refused', host: holder, why: 'it did not answer, or is not able to.' };
    }
    if (opened.kind !== 'refused') return opened;
    const reason = `its earlier work is on ${opened.host}, which cannot take it: ${opened.why}`;
    throw new RunEnded({ status: 'blocked', reason });
  }

  /** The issue is on the board now, or has ended. */
  settle(issue: string): void {
    this.offered.delete(issue);
  }

  private async choose(issue: string): Promise<string> {
    const { pool, host: own } = this.run.request;
    if (!pool) return own;
    const members = await quickActivities('list the hosts').listHosts(pool);
    const able = members.filter((host) => (this.passedOverUntil.get(host) ?? 0) <= Date.now());
    const taken = [...this.offered.values(), ...this.run.work.active.map(({ host }) => host)];
    const load = (host: string) => taken.filter((each) => each === host).length;
    const byLoad = (a: string, b: string) =>
      load(a) - load(b) || this.lastOffered.indexOf(a) - this.lastOffered.indexOf(b);
    const [chosen = own] = [own, ...able].sort(byLoad);
    this.offered.set(issue, chosen);
    this.lastOffered = [...this.lastOffered.filter((host) => host !== chosen), chosen];
    return chosen;
  }

  /** Null where the host does not answer, or cannot take part. */
  private async offer(host: string, ask: () => Promise<Opened>): Promise<Opened | null> {
    const opened = await ask().catch((error): Opened => {
      if (isCancellation(error)) throw error;
      return { kind: 'refused', host, why: `it did not answer (${causeOf(error)}).` };
    });
    if (opened.kind !== 'refused') return opened;
    this.passedOverUntil.set(host, Date.now() + PASSED_OVER_MS);
    this.run.note(`${host} was passed over: ${opened.why}`);
    return null;
  }
}
