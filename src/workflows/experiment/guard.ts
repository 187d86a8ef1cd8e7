import type { Gates } from '../../domain/evidence/gate.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';
import { stageOf } from './scale.js';

/** Runs the guards on a commit. Returns what broke. */
export async function guard(
  run: ExperimentRun,
  guards: Gates,
  iteration: number,
  commit: string,
): Promise<Breakage | null> {
  if (Object.keys(guards).length === 0) return null;
  const label = `${stageOf(iteration)} · guard`;
  return activities(label).runGuard(run.key, { step: run.beginJob(label, { commit }), commit });
}

/** The commands that are to guard the run, each seen to pass on the commit that it starts from. */
export async function findGuards(run: ExperimentRun, commit: string): Promise<{ guards: Gates } | Breakage> {
  const command = run.request.research.guard;
  const guards: Gates = command ? { guard: command } : {};
  return (await guard(run, guards, 0, commit)) ?? { guards };
}
