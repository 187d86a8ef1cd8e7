import { randomUUID } from 'node:crypto';
import { secretsIn } from '../config/secret-variables.js';
import { requireFitGuidance } from '../domain/run/guidance.js';
import { type Order, packed } from '../domain/run/messages.js';
import { SIGNALS } from '../domain/run/protocol.js';
import { UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import type { RunRecord } from '../runs/records.js';
import { RunReader, type RunRef } from './reader.js';

function howToGoOn(view: RunRecord['view'], signal: string): string {
  if (view.kind === 'batch' && view.watch) return 'Start another with `autoresearch watch`.';
  if (view.kind !== 'issue' || signal !== SIGNALS.steer) return 'Start it again with -c or --again.';
  return `To go on with this guidance: autoresearch revise ${view.issue} "…"`;
}

/** All that an owner tells a run that has started. */
export class RunController extends RunReader {
  /** Lets the step in hand finish, then waits. */
  pause(run: RunRef): Promise<RunRecord> {
    return this.signal(run, SIGNALS.pause);
  }

  resume(run: RunRef): Promise<RunRecord> {
    return this.signal(run, SIGNALS.resume);
  }

  /** Gives guidance to every later agent call of an issue, or to an experiment's next. */
  async steer(run: RunRef, text: string): Promise<RunRecord> {
    requireFitGuidance(text);
    const record = await this.find(run);
    requireFitGuidance(text, record.carry?.guidance);
    const { loadContext } = await import('../activities/run/context.js');
    // The run may know secrets that this shell does not, such as those in its `copy` files.
    const { secrets = [] } = loadContext(this.home, record.view.key, new AbortController().signal) ?? {};
    return this.signal(record, SIGNALS.steer, redactor([...secrets, ...secretsIn(this.env)])(text));
  }

  /** Answers a run that waits for a person's word. Where it has ended for want of that, returns a new run that delivers. */
  async approve(run: RunRef, { reject = false } = {}): Promise<RunRecord> {
    const record = await this.find(run);
    if (!record.open && !record.isEarlier && record.view.approvable && !reject) {
      const { startApproved } = await import('../runs/approve.js');
      const started = await startApproved(await this.connection(true), record, (await this.place())?.dir ?? null);
      return started.record;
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

  private async signal(run: RunRef, name: string, ...args: unknown[]): Promise<RunRecord> {
    const record = await this.find(run);
    if (!record.open) {
      const cause = `The run ${record.view.run} has ended (${record.view.status}), so there is nothing to ${name}.`;
      throw new UserError({ cause, fix: howToGoOn(record.view, name) });
    }
    const { client } = (await this.connection(true)).service;
    const { run: to, key } = record.view;
    const order: Order = { signal: name, to, key, id: randomUUID(), at: Date.now(), args: packed(args) };
    await client.workflow.getHandle(to).signal(name, order);
    return record;
  }
}
