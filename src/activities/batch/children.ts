import { join } from 'node:path';
import { findCommand } from '../../adapters/agents/registry.js';
import { Git } from '../../adapters/git/git.js';
import { hasLabel, type Tracker } from '../../adapters/platforms/common/tracker.js';
import { openSource } from '../../adapters/platforms/index.js';
import { secretsIn } from '../../config/secret-variables.js';
import { withWebhook } from '../../config/webhook.js';
import { type BatchRequest, isUnattended, isWatch, notOffered } from '../../domain/batch/board.js';
import { type Issue, issueName } from '../../domain/issue/issue.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import { withRequestsTold } from '../../domain/loop/sequel.js';
import type { IssueView } from '../../domain/loop/view.js';
import { isHosted, type Membership, runId, type Signed, type UsersOutset } from '../../domain/run/request.js';
import type { Budget, Settings } from '../../domain/run/settings.js';
import { foldersOf } from '../../domain/run/settings.js';
import { Blocked, messageOf, UserError } from '../../domain/text/problems.js';
import { redactor } from '../../domain/text/secrets.js';
import { oneLine } from '../../domain/text/text.js';
import { copiedSecrets } from '../../project/copies.js';
import { type OpenRun, recordOpenRun, runFolder } from '../../runs/folder.js';
import { newRequest } from '../../runs/launch.js';
import { outsetIn, sourceToRead } from '../../runs/outset.js';
import { userDirOf } from '../../runs/project.js';
import { resolveStart } from '../../runs/resume.js';
import { isSigned, sign } from '../../runs/signing.js';
import { hashOf } from '../../runs/standings.js';
import type { Environment } from '../../system/environment.js';
import { readRecord } from '../../system/files.js';
import type { Home } from '../../system/home.js';
import type { Dependencies } from '../run/context.js';
import { isAtItsPath, projectLost } from '../run/project.js';
import { guarded } from '../run/runner.js';
import { ensureClone } from './clone.js';
import { findSequel } from './sequel.js';

export interface ChildOrder {
  issue: string;
  builtOn: string[];
  budget: Budget;
  batch: Membership;
  /** What the owner has told a watch. */
  guidance?: string[];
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
  const missing = batch.request.settings.agents.find((agent) => !findCommand(agent, env));
  if (missing) throw new UserError({ cause: `${missing.name} is not installed.`, fix: `Install it on ${home.host}.` });
  return env;
}

/** The tracker may have changed since it was listed, and a stranger's edit must not count as a reason to go on. */
async function readOffered(tracker: Tracker, batch: BatchRequest, id: string): Promise<Issue> {
  const { label } = batch.selection;
  if (!isUnattended(batch)) return tracker.read(id);
  const offered = await tracker.readOffered?.(id, label);
  const issue = offered ?? (await tracker.read(id));
  if (issue.state === 'closed') return issue;
  const fix = 'Put the label on again.';
  if (isWatch(batch) && !hasLabel(issue.labels, label))
    throw new Blocked({ cause: `It is not labelled ${label}.`, fix });
  if (offered === null) throw new Blocked({ cause: `It has changed: ${notOffered(label)}.`, fix: 'Read it first.' });
  return issue;
}

/** A batch's issues begin from one commit. A watch's begin from the tip that its local target has by then. */
async function outsetFor(
  git: Git,
  batch: BatchRequest,
  settings: Settings,
  isBatchHost: boolean,
): Promise<UsersOutset> {
  const fixed = isBatchHost && settings.targetBranch === batch.settings.targetBranch ? batch.outset : undefined;
  if (fixed && !isWatch(batch)) return fixed;
  const targetBranch = fixed && !batch.source.hasForge ? fixed.branch : settings.targetBranch;
  return { ...(await outsetIn(git, { targetBranch })), filesDir: isBatchHost ? batch.outset?.filesDir : undefined };
}

const MODES = { usual: 'batch', 'go-on': 'continue', revise: 'revise' } as const;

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
  const isBatchHost = home.host === batch.host;
  const top = isBatchHost ? userDirOf(batch) : await ensureClone(home, env, batch);
  if (!isAtItsPath(top)) throw projectLost(top);
  const [dir, git] = [join(top, foldersOf(settings).project), new Git(top, env)];
  const { tracker, forge } = await openSource(sourceToRead(batch), { git, env });
  const issue = await readOffered(tracker, batch, order.issue);
  const sequel = await findSequel(home, client, batch, { git, tracker, forge, id, issue });
  if (sequel.kind === 'rest') {
    // Only the host that has an issue's standing knows what has been said of it.
    const { view } = sequel;
    return batch.pool && view.host !== home.host ? { kind: 'elsewhere', host: view.host } : { kind: 'reported', view };
  }
  const mode = batch.selection.lands ? 'land' : MODES[sequel.kind];
  const text =
    sequel.kind === 'revise'
      ? redactor([...secretsIn(env), ...copiedSecrets(top, settings.copy)])(sequel.text)
      : undefined;
  const resolved = await resolveStart(home, client, { git, id, issue, source, forge, settings, mode, text });
  if (resolved.kind === 'closed') return { kind: 'closed', abandoned: issue.abandoned === true };
  if ('record' in resolved) {
    const { view } = resolved.record;
    if (resolved.kind === 'report' && view.kind === 'issue') return { kind: 'reported', view };
    if (view.run === id) return { kind: 'join', host: view.host };
    throw new Blocked({ cause: `Its run ${view.run} is still open.`, fix: 'Let it end first.' });
  }
  const { inherited, target, lastHost } = resolved;
  if (batch.pool && lastHost && lastHost !== home.host) return { kind: 'elsewhere', host: lastHost };

  const { resume } = inherited;
  const request: IssueRequest = {
    ...newRequest({ home, env, service: { client, searchable } }, { dir, name, title: issue.title, settings }),
    ...inherited,
    // In a clone too, the run belongs to the batch's project.
    id,
    project: { ...batch.project, dir },
    source,
    settings: { ...inherited.settings, budget: order.budget },
    outset: { ...(await outsetFor(git, batch, inherited.settings, isBatchHost)), ...target },
    issue: order.issue,
    builtOn: order.builtOn,
    ...(isHosted(source) && mode !== 'land' && { offeredBy: { label: batch.selection.label } }),
    ...(order.guidance?.length && { guidance: [...new Set([...(inherited.guidance ?? []), ...order.guidance])] }),
    resume: resume?.carry ? { ...resume, carry: withRequestsTold(resume.carry, sequel.requestIds ?? []) } : resume,
    heard: sequel.heard,
    issueHash: hashOf(issue),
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
  const isBatchHost = home.host === batch.request.host;
  const env = isBatchHost ? readRecord<OpenRun>(runFolder(home, batch.request.key).open)?.env : workerEnv;
  const redact = redactor([home.key, ...secretsIn(env ?? {})]);
  return guarded(redact, async () => {
    try {
      return await open(dependencies, batch.request, requireAble(home, batch, env), order);
    } catch (error) {
      if (isBatchHost) throw error;
      return { kind: 'refused', host: home.host, why: oneLine(redact(messageOf(error)), 400) };
    }
  });
}
