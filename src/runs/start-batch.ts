import { join } from 'node:path';
import { Git } from '../adapters/git/git.js';
import { withoutLogin } from '../adapters/git/lender.js';
import { surveyBacklog } from '../adapters/platforms/backlog.js';
import { detectSource } from '../adapters/platforms/index.js';
import { requirePrices } from '../config/budget-gaps.js';
import { duration } from '../config/values.js';
import { type BatchRequest, isWatch, type Selection } from '../domain/batch/board.js';
import { firstBatchView } from '../domain/batch/view.js';
import { withDailyBudget, withDefaultFor } from '../domain/run/budget.js';
import { isHosted } from '../domain/run/request.js';
import { allOrProblems, UserError } from '../domain/text/problems.js';
import { slug } from '../domain/text/text.js';
import { clusterVariables } from '../service/endpoint.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { poolOf } from '../system/home.js';
import { removeAll } from '../system/remove.js';
import { runFolder } from './folder.js';
import { type Connection, launch, newRequest, type Started } from './launch.js';
import { freezeFiles, outsetIn } from './outset.js';
import { findPlace } from './project.js';
import { fitToForge, settingsAt } from './settings.js';
import { reachSource, requireLocalTarget } from './source.js';
import type { StartOptions } from './start-options.js';

export interface BatchOptions extends Omit<StartOptions, 'continue' | 'again' | 'forget'> {
  /** Only issues with this label. Default, where no issue is named: `RUN_ALL_LABEL`. */
  label?: string;
}

/** Everything that can be checked without starting anything, a cycle included. */
export async function checkBatch(
  written: string[],
  options: BatchOptions,
  given: Environment,
  kind: Omit<Selection, 'ids' | 'label'> = {},
) {
  const place = await findPlace(options.project ?? '.', given);
  const { dir, top, anchor } = place;
  const [settings, { forge, ...found }] = await allOrProblems([
    async () => requirePrices(await settingsAt(place, options, given), given),
    async () => {
      const { source, env, tracker, forge } = await reachSource(dir, written[0] ?? null, options, given);
      const query = { git: new Git(dir, env), flags: { ...options, issueSource: source.kind }, env };
      const ids = new Set<string>();
      for (const issue of written) ids.add((await detectSource({ ...query, issue })).id ?? issue);
      const label = options.label || (ids.size === 0 && given.RUN_ALL_LABEL) || null;
      const selection: Selection = { ids: [...ids], label, ...kind };
      if (label) await tracker.requireLabel(label);
      return { source, env, forge, selection, backlog: await surveyBacklog(tracker, selection) };
    },
  ]);
  await requireLocalTarget(new Git(dir, found.env), found.source, settings.targetBranch);
  return {
    dir,
    top,
    anchor,
    outset: await outsetIn(new Git(top, found.env), settings),
    settings: withDefaultFor('batch', await fitToForge(settings, forge)),
    ...found,
  };
}

export interface WatchOptions extends BatchOptions {
  label: string;
  /** How often to look at the tracker, such as `30s`. Default: `1m`. */
  every?: string;
}

const SHORTEST_EVERY_MS = 100;

export async function checkWatch(options: WatchOptions, env: Environment): Promise<CheckedBatch> {
  const everyMs = duration.safeParse(options.every ?? '1m').data ?? 0;
  const [, checked] = await allOrProblems([
    () => {
      if (everyMs >= SHORTEST_EVERY_MS) return;
      const fix = 'Use a duration from 100ms to 24d, with its unit, such as 30s or 5m.';
      throw new UserError({ cause: `--every cannot be ${JSON.stringify(options.every)}.`, fix });
    },
    () => {
      if (options.label?.trim()) return checkBatch([], options, env, { everyMs });
      const fix = 'Name the one that marks an issue as ready: autoresearch watch --label ready';
      throw new UserError({ cause: 'A watch needs a label.', fix });
    },
  ]);
  return { ...checked, settings: withDailyBudget(checked.settings) };
}

export type CheckedBatch = Awaited<ReturnType<typeof checkBatch>>;

/** The same selection has the same name, so that asking for it again attaches. */
export function batchName(selection: Selection): string {
  const { ids, label, lands } = selection;
  const kind = isWatch({ selection }) ? 'watch' : lands ? 'merge' : 'batch';
  const parts = [...(label ? [label] : []), ...ids.toSorted()].join('-');
  const isPlain = slug(parts) === parts.toLowerCase() && parts.length <= 24;
  return parts ? `${kind}-${isPlain ? slug(parts) : digest(parts, 8)}` : 'batch';
}

async function remotesWithoutCredentials(git: Git): Promise<Record<string, string>> {
  const config = (await git.ask(['config', '--get-regexp', '^remote\\..*\\.url$'])) ?? '';
  const remotes = [...config.matchAll(/^remote\.(.+?)\.url (.+)$/gm)];
  return Object.fromEntries(remotes.map(([, name, url = '']) => [name, withoutLogin(url)]));
}

export async function startBatch(
  caller: Connection,
  { dir, anchor, outset, settings, source, selection, env }: CheckedBatch,
): Promise<Started> {
  const connection = { ...caller, env };
  const which = selection.ids.length > 0 ? `Issues ${selection.ids.join(', ')}` : 'All open issues';
  const watches = isWatch({ selection });
  const title = `${selection.lands ? 'Merge: ' : ''}${watches ? 'Watch: issues' : which}${selection.label ? ` labelled ${selection.label}` : ''}`;
  const isShared = !watches && isHosted(source) && Object.keys(clusterVariables(env)).length > 0;
  const base = newRequest(connection, { dir, anchor, name: batchName(selection), title, settings });
  const folder = runFolder(caller.home, base.key);
  const request: BatchRequest = {
    ...base,
    // A watch reads the issue files and prompts as they are when it needs them.
    outset: watches ? outset : { ...outset, filesDir: join(folder.dir, 'files') },
    source,
    selection,
    pool: isShared ? poolOf(caller.home) : null,
    remotes: isShared ? await remotesWithoutCredentials(new Git(dir, env)) : {},
  };
  if (!watches) freezeFiles(dir, source, join(folder.dir, 'files'));
  const started = await launch(connection, watches ? 'WatchWorkflow' : 'BatchWorkflow', request, {
    view: firstBatchView(request),
  });
  if (started.record.view.key !== base.key) await removeAll(folder.dir);
  return started;
}
