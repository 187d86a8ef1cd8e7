// The flows that `check --flows` is given.
import { UserError } from '../domain/text/problems.js';
import type { Flow, SourcedFlow } from '../domain/ui/flow.js';
import { MOST_AGENT_FLOWS, withAnswer } from '../domain/ui/flow-list.js';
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
  const problems = flows.flatMap(({ name, problem }) =>
    problem ? { cause: `${source}: the flow "${name}" cannot be read.`, fix: problem } : [],
  );
  if (problems.length > 0) throw new UserError(...problems);
  return flows;
}

/** As an answer would, they replace the `earlier` flows by name. None is passed over in silence. */
export function withGiven(earlier: SourcedFlow[], given: Flow[]): SourcedFlow[] {
  const all = withAnswer(earlier, given, false);
  const isIn = (flows: Flow[], { name }: Flow) => flows.some((flow) => flow.name === name);
  const lost = given.find((flow) => !isIn(all, flow) && (flow.steps.length > 0 || !isIn(earlier, flow)));
  if (!lost) return all;
  throw new UserError(
    lost.steps.length === 0
      ? { cause: `The flow "${lost.name}" has no steps.`, fix: EXAMPLE }
      : {
          cause: `There is no room for the flow "${lost.name}".`,
          fix: `Keep to ${MOST_AGENT_FLOWS} flows beside those of the config and the issue.`,
        },
  );
}
