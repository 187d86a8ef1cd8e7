import { z } from 'zod';
import { NESTING, type TestResult } from '../../domain/evidence/test-result.js';
import { parseJson } from '../../system/json.js';
import { leavesOf, NEVER_ENDED, type TestNode } from './leaves.js';

/** One line of `go test -json`. From Go 1.24 the compiler's output is among them, under `ImportPath`. */
const Event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});
type Event = z.infer<typeof Event>;

interface Test {
  name: string;
  parent?: Test;
  /** The last action that was not output. */
  action: string;
  output: string;
}

interface Package {
  own: Test;
  all: Test[];
  /** With -count, a name runs several times. */
  latest: Map<string, Test>;
}

const STATUSES: Record<string, TestResult['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const ACTIONS = new Set(['run', 'pause', 'cont', ...Object.keys(STATUSES)]);
const PROGRESS = /^=== (RUN|PAUSE|CONT|NAME) /;
const NOT_BUILT = /^FAIL\t(\S+) \[(build|setup) failed\]/;
const VERDICT_IN_LINE = /--- (PASS|FAIL|SKIP): (\S+) \(/;

/** A subtest's own name may hold slashes too. */
function parentOf(name: string, { latest }: Package): Test | undefined {
  const parts = name.split('/');
  const above = parts.map((_, end) => latest.get(parts.slice(0, end).join('/')));
  return above.findLast(Boolean);
}

function apply({ Action, Test: name, Output = '' }: Event, pack: Package): void {
  if (name && Action === 'run') {
    const started = { name, parent: parentOf(name, pack), action: Action, output: '' };
    pack.all.push(started);
    pack.latest.set(name, started);
  }
  const test = (name && pack.latest.get(name)) || pack.own;
  if (ACTIONS.has(Action) && (!name || test !== pack.own)) test.action = Action;
  if (!PROGRESS.test(Output)) test.output += Output;
  // Before Go 1.20, a verdict is missed if the test printed half a line before it.
  const [, verdict, subject = ''] = VERDICT_IN_LINE.exec(Output) ?? [];
  const judged = pack.latest.get(subject);
  if (verdict && judged && !STATUSES[judged.action]) judged.action = verdict.toLowerCase();
}

function resultsOf(group: string, { own, all }: Package): TestResult[] {
  const nodes = new Map<Test, TestNode<Test>>();
  // A parallel test that still waits for its turn has not begun.
  for (const test of all.filter(({ action }) => action !== 'pause')) {
    const names = test.name.split('/');
    const status = STATUSES[test.action];
    // A subtest's panic is printed under its top-level test.
    const output = [status ? '' : NEVER_ENDED, test.output, test.parent?.output.split('\n', 30).join('\n')].join('\n');
    const result = { group, title: names.join(NESTING), status: status ?? 'failed', mark: names[0], output };
    nodes.set(test, { result, parent: test.parent ?? own });
  }
  const result = { group, title: null, status: STATUSES[own.action] ?? 'failed', output: own.output };
  return leavesOf(nodes.set(own, { result, isSuite: true }));
}

/** Reads what the shim saved of one `go test`. Null if it got to no package. */
export function readGo(text: string): TestResult[] | null {
  const packages = new Map<string, Package>();
  const compiler = new Map<string | undefined, string>();
  const packageOf = (name: string) => {
    const pack = packages.get(name) ?? { own: { name, action: 'run', output: '' }, all: [], latest: new Map() };
    packages.set(name, pack);
    return pack;
  };
  const note = (source: string | undefined, output = '') => compiler.set(source, (compiler.get(source) ?? '') + output);
  // Before Go 1.24 the compiler's output is plain text, under a line such as `# example/sum`.
  let heading: string | undefined;
  for (const line of text.split('\n').slice(1)) {
    const event = line.startsWith('{') ? parseJson(Event, line) : null;
    const unbuilt = NOT_BUILT.exec(line)?.[1];
    if (event?.Package) {
      apply(event, packageOf(event.Package));
      if (event.FailedBuild) packageOf(event.Package).own.output += compiler.get(event.FailedBuild) ?? '';
    } else if (event) note(event.ImportPath, event.Output);
    else if (unbuilt) {
      const Output = `${compiler.get(unbuilt) ?? compiler.get(heading) ?? ''}${line}`;
      apply({ Action: 'fail', Output }, packageOf(unbuilt));
    } else {
      heading = /^# (\S+)/.exec(line)?.[1] ?? heading;
      note(heading, `${line}\n`);
    }
  }
  return packages.size === 0 ? null : [...packages].flatMap(([name, pack]) => resultsOf(name, pack));
}
