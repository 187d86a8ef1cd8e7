// The flows that `check --flows` is given.
import { UserError } from '../domain/text/problems.js';
import type { Flow } from '../domain/ui/flow.js';
import { MOST_AGENT_FLOWS } from '../domain/ui/flow-list.js';
import { readFlows } from '../domain/ui/read-flows.js';

const EXAMPLE = 'Give steps by name, as in {"empty the list": [{"click": "Clear"}, {"expect": "No items"}]}.';

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isStepList = (value: unknown) =>
  Array.isArray(value) && value.some((item) => !(isObject(item) && 'steps' in item));

/** `data` holds the flows, or has them under `flows`, as an agent's answer does. `source` names it in errors. */
export function givenFlows(data: unknown, source: string): Flow[] {
  const given = isObject(data) && 'flows' in data && !isStepList(data.flows) ? data.flows : data;
  const flows = isObject(given) ? readFlows(given) : [];
  if (flows.length === 0) throw new UserError({ cause: `${source} holds no flow.`, fix: EXAMPLE });
  if (flows.length > MOST_AGENT_FLOWS)
    throw new UserError({ cause: `${source} holds ${flows.length} flows.`, fix: `Give at most ${MOST_AGENT_FLOWS}.` });
  const problems = flows.flatMap(({ name, problem }) =>
    problem ? { cause: `${source}: the flow "${name}" cannot be read.`, fix: problem } : [],
  );
  if (problems.length > 0) throw new UserError(...problems);
  return flows;
}
