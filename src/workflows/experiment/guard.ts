import type { Gates } from '../../domain/evidence/gate.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';
import { stageOf } from './scale.js';

/** Runs the guards on a commit. Returns what broke. Iteration 0 is the base, to whose tests the others are held. */
export async function guard(
  run: ExperimentRun,
  guards: Gates,
  iteration: number,
  commit: string,
): Promise<Breakage | null> {
  if (Object.keys(guards).length === 0) return null;
  const label = `${stageOf(iteration)} · guard`;
  return activities(label).runGuard(
    run.key,
    { step: run.beginJob(label, { commit }), commit },
    guards,
    iteration === 0,
  );
}

/** The commands that are to guard the run, each seen to pass on the commit that it starts from. */
export async function findGuards(run: ExperimentRun, commit: string): Promise<{ guards: Gates } | Breakage> {
  const { guard: command, gates = {} } = run.request.research;
  if (command) return (await guard(run, { guard: command }, 0, commit)) ?? { guards: { guard: command } };
  if (Object.keys(gates).length === 0) return { guards: {} };
  const label = `${stageOf(0)} · gates`;
  const place = { step: run.beginJob(label, { commit }), commit };
  const { guards, notes } = await activities(label).tryGuards(run.key, place, gates);
  for (const note of notes) run.note(note);
  return { guards };
}
