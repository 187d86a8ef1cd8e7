// What the gates need of the machine, which no agent could give them.
import type { Gates } from '../../domain/evidence/gate.js';
import { UserError } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import { machineFaultIn, missingTools } from '../../project/tools.js';
import { jobEnv, projectIn, type RunContext } from '../run/context.js';
import { runCommands } from './commands.js';

/** A gate whose tool is not installed would be red whatever the agents wrote. */
export function requireTools(context: RunContext, dir: string, gates: Gates): void {
  const problems = missingTools(gates, jobEnv(context, dir).PATH);
  if (problems.length > 0) throw new UserError(...problems);
}

/** Gates that cannot get their dependencies would be red whatever the agents wrote. */
export async function requireDependencies(context: RunContext, step: string): Promise<void> {
  const { folder, request } = context;
  const { gates, hardGate, setup } = request.settings;
  const commands = hardGate && !gates && setup === null ? projectIn(context, folder.work).fetches : {};
  for (const { command, exitCode, output } of await runCommands(context, {
    step: `${step}-fetch`,
    dir: folder.work,
    commands,
  })) {
    const fault = exitCode !== 0 && machineFaultIn(output);
    if (!fault) continue;
    throw new UserError({
      cause: `The gates cannot get what they need on this machine. \`${command}\` says:\n${oneLine(fault, 600)}\n`,
      fix: 'Make that work in a fresh clone: it may need the network, a login or a newer toolchain. Or set `gates` in .autoresearch/config.yaml.',
    });
  }
}
