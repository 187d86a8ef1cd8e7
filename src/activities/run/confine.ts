import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { extentOf } from '../../adapters/git/extent.js';
import type { JobSpec } from '../../adapters/jobs/job.js';
import { openSandbox } from '../../adapters/sandbox/index.js';
import { readConfig } from '../../config/config-file.js';
import { sandboxSettings } from '../../config/sandbox.js';
import type { SandboxSettings } from '../../domain/run/sandbox.js';
import { foldersOf } from '../../domain/run/settings.js';
import { type Confined, confinementOf } from '../../runs/confinement.js';
import { userDirOf } from '../../runs/project.js';
import { borrowedOf, type RunContext } from './context.js';

/** A run that was carried over from a release with no sandbox goes by the config as it is now. */
export function sandboxOf({ request, env }: RunContext): SandboxSettings {
  const projectDir = userDirOf(request, foldersOf(request.settings).config);
  return request.settings.sandbox ?? sandboxSettings(readConfig(projectDir).config, { projectDir, env });
}

/**
 * Puts a job in the run's sandbox. Of the run's folder it may write `checkout`, and the folders that have been made
 * in `jobDir`. The files beside those are the supervisor's.
 */
export async function confine(
  context: RunContext,
  spec: JobSpec,
  { checkout, jobDir, agent }: { checkout: string | null; jobDir: string; agent?: Confined['agent'] },
): Promise<JobSpec> {
  const { folder, repository } = context;
  const settings = sandboxOf(context);
  if (settings.mode === 'off') return spec;
  const sandbox = await openSandbox(context.env);
  const folders = readdirSync(jobDir, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const { layout, env } = confinementOf({
    settings,
    homeDir: folder.homeDir,
    runDir: folder.dir,
    checkout: repository.dir,
    repository: extentOf(borrowedOf(context).lender),
    own: [...(checkout ? [checkout] : []), ...folders.map(({ name }) => join(jobDir, name))],
    env: spec.env,
    usersEnv: context.env,
    agent,
  });
  return { ...spec, ...sandbox.wrap(layout, spec.cwd, env) };
}
