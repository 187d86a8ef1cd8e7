// Runs an evaluator or a guard so that nothing which an earlier job left can serve it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { branding } from '../../adapters/jobs/brand.js';
import type { JobSpec } from '../../adapters/jobs/job.js';
import { realPath } from '../../adapters/sandbox/rules.js';
import { byMounts, byVariables, mounterOf } from '../../adapters/sandbox/substitute-folders.js';
import { removeAll } from '../../system/remove.js';
import { scratchOf } from '../run/scratch.js';
import { type CommandJob, type CommandRun, runCommands } from '../workspace/commands.js';
import { runBlind } from './blind.js';
import type { ExperimentContext } from './context.js';
import { readyFreshCheckout } from './fresh-checkout.js';
import { withMeasuringLock } from './measuring-lock.js';
import { isFirstRun, learnFromFirstRun, sharedFoldersOf } from './surroundings.js';

/** The step that names a job, and the commit that the job runs on. */
export interface Place {
  step: string;
  commit: string;
}

export interface FreshJob extends Pick<CommandJob, 'commands' | 'deadlineMs' | 'stdinFile' | 'prepare' | 'isBlind'> {
  /** From the top of the repository. By default the research's. */
  folder?: string;
}

/** This file exists if no mounts could hide the shared folders, such as /tmp, from the job. */
export const exposedFile = (jobDir: string) => join(jobDir, 'exposed');

async function isolated(context: ExperimentContext, step: string, spec: JobSpec, isFirst: boolean): Promise<JobSpec> {
  const [scratch, jobDir] = [scratchOf(context), context.folder.job(step)];
  const temporary = join(scratch, 't');
  await removeAll(scratch);
  // Not `recursive`: a folder that someone else has put there must not be used.
  for (const dir of [scratch, temporary]) mkdirSync(dir, { mode: 0o700 });
  const sharedFolders = isFirst ? [] : await sharedFoldersOf(context);
  const spoilt = sharedFolders.filter(({ hidden }) => hidden.length > 0);
  const mounter = await mounterOf(spec);
  if (!mounter) writeFileSync(exposedFile(jobDir), '');
  const mirrors = join(realPath(jobDir), 'mirrors');
  const mounts = mounter && spoilt.length > 0 ? byMounts(mounter, spoilt, spec.cwd, scratch, mirrors) : [];
  const argv = [...(spec.wrapper?.argv ?? []), ...branding(jobDir), ...mounts];
  const moved = { ...(!mounter && byVariables(sharedFolders, spec.env, scratch)), TMP: temporary, TEMP: temporary };
  return {
    ...spec,
    env: { ...spec.env, ...moved, TMPDIR: temporary },
    wrapper: { argv, staysAsParent: spec.wrapper?.staysAsParent ?? false },
  };
}

/** Runs commands on a commit, in the checkout that no agent works in. A failed set-up comes back in their place. */
export function runOn(context: ExperimentContext, { step, commit }: Place, job: FreshJob): Promise<CommandRun[]> {
  const { folder, request } = context;
  const commands = Object.values(job.commands);
  return withMeasuringLock(context, step, async () => {
    const failedSetup = await readyFreshCheckout(context, step, commit);
    if (failedSetup) return [failedSetup];
    const isFirst = await isFirstRun(context, commit, commands);
    const runs = await (job.isBlind ? runBlind : runCommands)(context, {
      ...job,
      step,
      dir: folder.gates,
      cwd: join(folder.gates, job.folder ?? request.research.dir),
      adapt: (spec) => isolated(context, step, spec, isFirst),
    });
    await removeAll(scratchOf(context));
    if (isFirst) await learnFromFirstRun(context, commands);
    return runs;
  });
}
