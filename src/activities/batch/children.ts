import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { findCommand } from '../../adapters/agents/registry.js';
import { readRecord } from '../../adapters/files.js';
import { Git } from '../../adapters/git/git.js';
import type { Environment } from '../../adapters/home.js';
import { isSigned, newRunKey, type OpenRun, recordOpenRun, runFolder, sign } from '../../adapters/run-folder.js';
import { openSource } from '../../adapters/sources.js';
import { lastRunOf, requireFree } from '../../client/restart.js';
import { describeRun } from '../../client/runs.js';
import type { BatchRequest } from '../../domain/batch/board.js';
import { issueName } from '../../domain/issue.js';
import { TryLater, UserError } from '../../domain/problems.js';
import { type IssueRequest, type Membership, runId, type Signed } from '../../domain/request.js';
import { redactor, secretsIn } from '../../domain/secrets.js';
import type { Budget } from '../../domain/settings.js';
import { oneLine } from '../../domain/text.js';
import { type IssueView, isRunOn, issueBranch } from '../../domain/view.js';
import type { Dependencies } from '../context.js';
import { guarded } from '../runner.js';
import { ensureClone } from './clone.js';

export interface ChildOrder {
  issue: string;
  builtOn: string[];
  budget: Budget;
  batch: Membership;
}

export type Opened =
  | { kind: 'start'; input: Signed<IssueRequest> }
  | { kind: 'join' }
  | { kind: 'completed'; view: IssueView }
  | { kind: 'closed'; title: string }
  /** Its unfinished work is on another host. */
  | { kind: 'elsewhere'; host: string };

/** On the batch's own host, that of the shell that started it. Elsewhere, that of `autoresearch worker`. */
function environmentFor({ home, workerEnv }: Dependencies, { key, settings }: BatchRequest): Environment {
  const own = readRecord<OpenRun>(runFolder(home, key).open)?.env;
  if (own) return own;
  const missing = workerEnv && settings.agents.find((seat) => !findCommand(seat, workerEnv));
  if (workerEnv && !missing) return workerEnv;
  throw new TryLater(
    `${home.host} cannot take it: ${missing ? `${missing.name} is not installed` : '`autoresearch worker` is not running'} there.`,
  );
}

async function open(
  dependencies: Dependencies,
  batch: BatchRequest,
  env: Environment,
  order: ChildOrder,
): Promise<Opened> {
  const { home, client } = dependencies;
  const { source, settings, searchable } = batch;
  const name = issueName(order.issue);
  const id = runId(batch.project, name);
  const { last, standing } = await lastRunOf({ home, service: { client } }, id, {
    mode: 'continue',
    what: name,
    counts: isRunOn(source),
  });
  if (standing?.record.open) return { kind: 'join' };
  if (standing?.record.view.kind === 'issue') return { kind: 'completed', view: standing.record.view };
  if (batch.pool && last?.carry && last.view.host !== home.host) return { kind: 'elsewhere', host: last.view.host };

  const dir = home.host === batch.host ? batch.project.dir : await ensureClone(home, env, batch);
  const git = new Git(dir, env);
  const issue = await (await openSource(source, { git, env })).tracker.read(order.issue);
  const title = oneLine(issue.title, 200);
  if (issue.state === 'closed') return { kind: 'closed', title };
  await requireFree(git, issueBranch(order.issue), name);
  const carry = last?.carry ?? null;
  const request: IssueRequest = {
    ...{ id, key: newRunKey(name), title: redactor(secretsIn(env))(title), host: home.host, searchable, source },
    project: { ...batch.project, dir },
    settings: { ...settings, budget: order.budget },
    issue: order.issue,
    resume: { carry },
    pushedBefore: carry?.delivery.pushed ?? [],
    builtOn: order.builtOn,
    batch: order.batch,
    notifies: batch.notifies,
  };
  recordOpenRun(home, request.key, id, env);
  return { kind: 'start', input: sign(home, request) };
}

/** Runs on the host that will do the issue, which may never have heard of the batch. */
export function openChild(dependencies: Dependencies, batch: Signed<BatchRequest>, order: ChildOrder): Promise<Opened> {
  // The result is signed, so it must come back unchanged; only errors are redacted.
  return guarded(
    (text) => text,
    async () => {
      if (!isSigned(dependencies.home, batch)) {
        throw new UserError({
          cause: "This batch is not signed with the worker's key.",
          fix: 'Give every machine the same AUTORESEARCH_SECRET.',
        });
      }
      return open(dependencies, batch.request, environmentFor(dependencies, batch.request), order);
    },
  );
}

/** Waits for a run's end through the server, which works for a joined run and after the batch continues as new. */
export function awaitRun(client: Client, id: string): Promise<IssueView | null> {
  return guarded(redactor([]), async () => {
    for (;;) {
      const ending = () => client.workflow.getHandle(id).result();
      // A terminated run and a server outage both reject; the record tells them apart.
      await client.withAbortSignal(Context.current().cancellationSignal, ending).catch(() => {});
      Context.current().cancellationSignal.throwIfAborted();
      const record = await describeRun(client, id).catch((error: Error) => Promise.reject(new TryLater(error.message)));
      if (!record?.open) return record?.view.kind === 'issue' ? record.view : null;
    }
  });
}
