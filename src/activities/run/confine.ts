import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { needsOf } from '../../adapters/agents/needs.js';
import { extentOf } from '../../adapters/git/extent.js';
import type { JobSpec } from '../../adapters/jobs/job.js';
import { openSandbox } from '../../adapters/sandbox/index.js';
import { readConfig } from '../../config/config-file.js';
import { sandboxSettings } from '../../config/sandbox.js';
import type { SandboxSettings } from '../../domain/run/sandbox.js';
import { type AgentSettings, foldersOf } from '../../domain/run/settings.js';
import { type Confined, confinementOf, variablesOf } from '../../runs/confinement.js';
import { userDirOf } from '../../runs/project.js';
import type { Environment } from '../../system/environment.js';
import { blindSpotsOf } from './blind-spots.js';
import { borrowedOf, type RunContext } from './context.js';

const REFUSED_WRITE = /Read-only file system|EROFS|Operation not permitted|ENOENT.*mkdir|"no new privileges"/i;

/** A run that was carried over from a release with no sandbox goes by the config as it is now. */
export function sandboxOf({ request, env }: RunContext): SandboxSettings {
  const projectDir = userDirOf(request, foldersOf(request.settings).config);
  return request.settings.sandbox ?? sandboxSettings(readConfig(projectDir).config, { projectDir, env });
}

export function agentIn({ repository }: RunContext, agent: AgentSettings, env: Environment): Confined['agent'] {
  return { ...needsOf(agent, env, repository.dir), given: Object.keys(agent.env ?? {}) };
}

/** The names in `env` that the sandbox keeps from a gate, or from `agent`. */
export function withheldFrom(context: RunContext, env: Environment, agent?: AgentSettings): string[] {
  const kept = variablesOf({ settings: sandboxOf(context), env, agent: agent && agentIn(context, agent, env) });
  return Object.keys(env).filter((name) => !Object.hasOwn(kept, name));
}

/** What to do if a job's `output` shows that the sandbox stopped it, or else ''. `env` is what it would have without one. */
export function sandboxAdvice(context: RunContext, output: string, env: Environment, agent?: AgentSettings): string {
  if (sandboxOf(context).mode === 'off') return '';
  const withheld = withheldFrom(context, env, agent);
  const missed = output.match(/\w+/g)?.find((name) => withheld.includes(name));
  if (missed) return ` The sandbox withholds ${missed}: list it under \`passEnv\` in .autoresearch/config.yaml.`;
  if (!REFUSED_WRITE.test(output)) return '';
  return ' If the sandbox refused a write, list that path under `sandbox.write` in .autoresearch/config.yaml.';
}

/**
 * Puts a job in the run's sandbox. Of the run's folder it may write `checkout`, `writable`, and the folders that have been made
 * in `jobDir`. The files beside those are the supervisor's.
 */
export async function confine(
  context: RunContext,
  spec: JobSpec,
  {
    checkout,
    jobDir,
    agent,
    isBlind = true,
    writable = [],
  }: { checkout: string | null; jobDir: string; agent?: Confined['agent']; isBlind?: boolean; writable?: string[] },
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
    own: [...(checkout ? [checkout] : []), ...writable, ...folders.map(({ name }) => join(jobDir, name))],
    blind: isBlind ? await blindSpotsOf(context, checkout ?? folder.work, jobDir) : null,
    env: spec.env,
    usersEnv: context.env,
    agent,
  });
  return { ...spec, ...sandbox.wrap(layout, spec.cwd, env) };
}
