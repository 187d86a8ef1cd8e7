// Which flows a change is judged by.
import type { Flow, FlowSource, Flows, SourcedFlow } from './flow.js';

export const MOST_AGENT_FLOWS = 10;
export const MOST_FLOW_PROBES = 3;
const MOST_DROPPED = 10;

const from = (source: FlowSource, flows: Flow[]) => flows.map((flow): SourcedFlow => ({ ...flow, source }));
const textOf = ({ steps }: Flow, length = steps.length) => JSON.stringify(steps.slice(0, length));

export const isSameFlows = (a: SourcedFlow[] = [], b: SourcedFlow[] = []) => JSON.stringify(a) === JSON.stringify(b);

/**
 * An answer's flow replaces the agents' flow of that name, and one with no steps removes it. Where flows `werePlayed`,
 * the replaced one is kept as `dropped`, so that changing a flow cannot hide what it found.
 */
export function withAnswer(known: SourcedFlow[], given: Flow[], werePlayed: boolean): SourcedFlow[] {
  const answerFor = ({ name }: Flow) => given.find((flow) => flow.name === name);
  const current = known.filter(({ source }) => source === 'agent');
  const added = given.filter(({ name }) => !current.some((flow) => flow.name === name));
  const now = [...current.map((flow) => answerFor(flow) ?? flow), ...added]
    .filter(({ steps, problem }) => steps.length > 0 || problem)
    .slice(0, MOST_AGENT_FLOWS);
  const isStillPlayed = (old: Flow) => now.some((flow) => textOf(flow, old.steps.length) === textOf(old));
  const replaced = werePlayed ? current.filter(({ problem }) => !problem) : [];
  const dropped = [...known.filter(({ source }) => source === 'dropped'), ...replaced];
  return [
    ...from('agent', now),
    ...from('dropped', dropped.filter((flow) => !isStillPlayed(flow)).slice(0, MOST_DROPPED)),
  ];
}

/** The owner's flows come first, so an agent's flow of the same name is played beside theirs and never in its place. */
export function flowsToPlay(config: Flows, issue: Flow[] = [], others: SourcedFlow[] = []): SourcedFlow[] {
  const configured = Object.entries(config).map(([name, steps]) => ({ name, steps }));
  const flows: SourcedFlow[] = [];
  for (const flow of [...from('issue', issue), ...from('config', configured), ...others]) {
    if (flows.some((other) => other.name === flow.name && textOf(other) === textOf(flow) && !flow.problem)) continue;
    const wanted = flow.source === 'dropped' ? `${flow.name} (earlier)` : flow.name;
    let name = wanted;
    for (let nth = 2; flows.some((other) => other.name === name); nth++) name = `${wanted} (${nth})`;
    flows.push({ ...flow, name });
  }
  return flows;
}
