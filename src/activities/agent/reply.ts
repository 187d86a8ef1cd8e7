import type { AgentCall } from '../../adapters/agents/adapter.js';
import { estimateCost } from '../../adapters/agents/prices.js';
import { adapterOf } from '../../adapters/agents/registry.js';
import { type CommandResult, jobFiles } from '../../adapters/jobs/job.js';
import { forEachLine } from '../../adapters/jobs/lines.js';
import { readLog } from '../../adapters/jobs/log-file.js';
import type { AgentReply } from '../../domain/run/agent-reply.js';
import type { AgentSettings } from '../../domain/run/settings.js';

/** The name of an agent's command in its job. */
export const OUTPUT = 'agent';

export async function readReply(
  agent: AgentSettings,
  call: AgentCall,
  exit: Pick<CommandResult, 'code' | 'stopped'>,
): Promise<AgentReply> {
  const files = jobFiles(call.scratchDir);
  const reader = adapterOf(agent.kind).read(call);
  await forEachLine(files.stdout(OUTPUT), (line) => reader.line(line));
  const reply = reader.finish({ ...exit, stderrTail: readLog(files.stderr(OUTPUT), 8000) });
  const costUsd = reply.usage.costUsd === null ? estimateCost(agent, call.env, reader.metered()) : null;
  return costUsd === null ? reply : { ...reply, usage: { ...reply.usage, costUsd, costIsEstimate: true } };
}
