import { join } from 'node:path';
import { findCommand } from '../../adapters/agents/registry.js';
import { Git } from '../../adapters/git/git.js';
import { openSource } from '../../adapters/platforms/index.js';
import { secretsIn } from '../../config/secret-variables.js';
import { withWebhook } from '../../config/webhook.js';
import type { BatchRequest } from '../../domain/batch/board.js';
import { issueName } from '../../domain/issue/issue.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import type { IssueView } from '../../domain/loop/view.js';
import { isHosted, type Membership, runId, type Signed } from '../../domain/run/request.js';
import type { Budget } from '../../domain/run/settings.js';
import { foldersOf } from '../../domain/run/settings.js';
import { Blocked, messageOf, UserError } from '../../domain/text/problems.js';
import { redactor } from '../../domain/text/secrets.js';
import { oneLine } from '../../domain/text/text.js';
import { isSigned, type OpenRun, recordOpenRun, runFolder, sign } from '../../runs/folder.js';
import { newRequest } from '../../runs/launch.js';
import { outsetIn, sourceToRead } from '../../runs/outset.js';
import { userDirOf } from '../../runs/project.js';
import { resolveStart } from '../../runs/resume.js';
import type { Environment } from '../../system/environment.js';
import { readRecord } from '../../system/files.js';
import type { Home } from '../../system/home.js';
import type { Dependencies } from '../run/context.js';
import { isAtItsPath, projectLost } from '../run/project.js';
import { guarded } from '../run/runner.js';
import { ensureClone } from './clone.js';

export interface ChildOrder {
  issue: string;
  builtOn: string[];
  budget: Budget;
  batch: Membership;
}

export type Opened =
  | { kind: 'start'; input: Signed<IssueRequest> }
  | { kind: 'join'; host: string }
  | { kind: 'reported'; view: IssueView }
  | { kind: 'closed'; abandoned: boolean }
  /** Another host than the batch's own cannot take it. */
  | { kind: 'refused'; host: string; why: string }
  /** Its unfinished work is on another host. */
  | { kind: 'elsewhere'; host: string };

/** `env` is that of the shell that started the batch, or on another host that of `autoresearch worker`. */
function requireAble(home: Home, batch: Signed<BatchRequest>, env: Environment | undefined): Environment {
  if (!isSigned(home, batch)) {
    const fix = 'Give every machine the same AUTORESEARCH_SECRET.';
    throw new UserError({ cause: "This batch is not signed with the worker's key.", fix });
  }
  if (!env) throw new UserError({ cause: 'It has no environment for this batch.', fix: 'Run `autoresearch worker`.' });
  const missing = batch.request.settings.agents.find((seat) => !findCommand(seat, env));
  if (missing) throw new UserError({ cause: `${missing.name} is not installed.`, fix: `Install it on ${home.host}.` });
  return env;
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
  const isOwn = home.host === batch.host;
  const top = isOwn ? userDirOf(batch) : await ensureClone(home, env, batch);
  if (!isAtItsPath(top)) throw projectLost(top);
  const [dir, git] = [join(top, foldersOf(settings).project), new Git(top, env)];
  const { tracker, forge } = await openSource(sourceToRead(batch), { git, env });
  const issue = await tracker.read(order.issue);
  const mode = batch.selection.lands ? 'land' : 'batch';
  const resolved = await resolveStart(home, client, { git, id, issue, source, forge, settings, mode });
  if (resolved.kind === 'closed') return { kind: 'closed', abandoned: issue.abandoned === true };
  if ('record' in resolved) {
    const { view } = resolved.record;
    if (resolved.kind === 'report' && view.kind === 'issue') return { kind: 'reported', view };
    if (view.run === id) return { kind: 'join', host: view.host };
    throw new Blocked({ cause: `Its run ${view.run} is still open.`, fix: 'Let it end first.' });
  }
  const { outset, target, lastHost } = resolved;
  if (batch.pool && lastHost && lastHost !== home.host) return { kind: 'elsewhere', host: lastHost };

  const isAsFixed = isOwn && outset.settings.targetBranch === settings.targetBranch;
  const filesDir = isOwn ? batch.outset?.filesDir : undefined;
  const request: IssueRequest = {
    ...newRequest({ home, env, service: { client, searchable } }, { dir, name, title: issue.title, settings }),
    ...outset,
    // In a clone too, the run belongs to the batch's project.
    id,
    project: { ...batch.project, dir },
    source,
    settings: { ...outset.settings, budget: order.budget },
    outset: { ...((isAsFixed && batch.outset) || { ...(await outsetIn(git, outset.settings)), filesDir }), ...target },
    issue: order.issue,
    builtOn: order.builtOn,
    ...(isHosted(source) && mode === 'batch' && { offeredBy: { label: batch.selection.label } }),
    batch: order.batch,
    notifies: batch.notifies,
  };
  recordOpenRun(home, request.key, id, withWebhook(env, userDirOf(request, foldersOf(settings).config)), batch.id);
  return { kind: 'start', input: sign(home, request) };
}

/** Runs on the host that will do the issue, which may never have heard of the batch. */
export async function openChild(
  dependencies: Dependencies,
  batch: Signed<BatchRequest>,
  order: ChildOrder,
): Promise<Opened> {
  const { home, workerEnv } = dependencies;
  const isOwn = home.host === batch.request.host;
  const env = isOwn ? readRecord<OpenRun>(runFolder(home, batch.request.key).open)?.env : workerEnv;
  const redact = redactor([home.key, ...secretsIn(env ?? {})]);
  return guarded(redact, async () => {
    try {
      return await open(dependencies, batch.request, requireAble(home, batch, env), order);
    } catch (error) {
      if (isOwn) throw error;
      return { kind: 'refused', host: home.host, why: oneLine(redact(messageOf(error)), 400) };
    }
  });
}
