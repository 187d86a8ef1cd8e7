import { adapterOf } from '../../adapters/agents/registry.js';
import { tailJob } from '../../adapters/jobs/tail.js';
import { runFolder } from '../../runs/folder.js';
import type { Home } from '../../system/home.js';

/** Each call gives a step's new output, readably: its set-up, if it needed one, then its own, then any linter's second run. */
export function outputOf(
  home: Home,
  key: string,
  job: { step: string; adapter: string | null },
): () => Generator<string> {
  const folder = runFolder(home, key);
  const narrate = job.adapter === null ? (line: string) => line : adapterOf(job.adapter).narrate;
  const tails = [`${job.step}-setup`, job.step, `${job.step}-alone`].map((step) => tailJob(folder.job(step), narrate));
  return function* () {
    for (const tail of tails) yield* tail();
  };
}
