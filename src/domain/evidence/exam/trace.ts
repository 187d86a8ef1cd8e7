import { closing, literals, type Scanned } from './source.js';
import { namesIn, type Suite, type Test } from './suite.js';

/** Calls that belong to the language or the framework, and so say nothing of what a test is about. */
const PLUMBING =
  /^(_?assert\w*|expect\w*|to[A-Z]\w*|is[A-Z]\w*To|\w*[eE]quals?|ok|throws|rejects|raises|match|approx|if|for|while|switch|catch|func|function|async|return|not|in|and|or|len|cfg|test|it|each|parametrize|Test|Run|Parallel|Helper|Errorf?|Fatalf?|True|False|Nil|NoError|Some|Ok|Err|unwrap|DisplayName)$/;

const tokens = ({ text }: Scanned) => text.replace(/[\s;,]/g, '').replace(/['`]/g, '"');
const outline = ({ code }: Scanned) => code.replace(/" *"|[\w$]+/g, 'x').replace(/[\s;,]/g, '');

/** From the surest sign that two tests are the same one to the weakest. */
const IDENTITIES: ((test: Test) => string | null)[] = [
  ({ path, suite, name, body }) => `${path} ${suite} ${name} ${tokens(body)}`,
  ({ name, body, isRun }) => `${name} ${tokens(body)} ${isRun}`,
  ({ path, suite, name }) => `${path} ${suite} ${name}`,
  ({ body, isRun }) => `${tokens(body)} ${isRun}`,
  ({ body }) => tokens(body),
  ({ suite, name }) => `${suite} ${name}`,
  ({ name }) => name,
  // Renamed together with the function that it tests.
  ({ body }) => (literals(body).length ? `${outline(body)} ${literals(body).join()}` : null),
];

/** What became of each old test. No new test stands for two old ones. */
export function pairTests(before: Test[], after: Test[]): Map<Test, Test> {
  const pairs = new Map<Test, Test>();
  const free = new Set(after);
  for (const identity of IDENTITIES) {
    const candidates = new Map<string | null, Test[]>();
    for (const test of free) {
      const key = identity(test);
      if (key !== null) candidates.set(key, [...(candidates.get(key) ?? []), test]);
    }
    for (const test of before.filter((old) => !pairs.has(old))) {
      const match = candidates.get(identity(test))?.shift();
      if (!match) continue;
      pairs.set(test, match);
      free.delete(match);
    }
  }
  return pairs;
}

export const callsIn = ({ code }: Scanned) => [...new Set(code.match(/[\w$]+(?=\s*\()/g))];

/** Failure messages are reworded whenever a test becomes a table, so they are left out. */
function values({ text, code }: Scanned): string[] {
  let kept = code;
  for (const { index } of code.matchAll(/\.(Errorf?|Fatalf?|Logf?|Run)\((?=")|@DisplayName\(/g)) {
    const end = code.startsWith('.Run', index) ? code.indexOf(',', index) : closing(code, index);
    if (end > index) kept = kept.slice(0, index) + ' '.repeat(end - index) + kept.slice(end);
  }
  return literals({ text, code: kept });
}

/** A table may hold several values in one string. */
const words = (value: string): string[] => value.match(/-?\d[\d.]*|[\p{L}_]+/gu) ?? [value];

/**
 * Tells which tests without a successor live on all the same, in a table, in parts or inside another test:
 * a running test calls what they called, and their values are still there.
 */
export function absorbed(
  before: Suite,
  after: Suite,
  pairs: Map<Test, Test>,
  data: { before: Scanned[]; after: Scanned[] },
): Set<Test> {
  const missing = before.tests.filter((test) => !pairs.has(test));
  if (!missing.length) return new Set();
  const former = new Map([...pairs].map(([old, fresh]) => [fresh, old]));
  const isLive = (test: Test, old: Test) =>
    test.isRun && test.skips <= old.skips && (test.assertions > 0 || !old.assertions);
  const mentions = after.files.flatMap(({ source }) => namesIn(source.text));
  const isUnused = (name: string) =>
    mentions.indexOf(name) === mentions.lastIndexOf(name) && !before.functions.some((old) => old.name === name);

  const spare = new Map<string, number>();
  const tally = (sources: Scanned[], step: number) => {
    for (const word of sources.flatMap(values).flatMap(words)) spare.set(word, (spare.get(word) ?? 0) + step);
  };
  tally([...after.files.map(({ source }) => source), ...data.after, ...missing.map(({ body }) => body)], 1);
  tally([...before.files.map(({ source }) => source), ...data.before], -1);
  const idle = after.tests.filter(
    (test) => !former.has(test) && (!test.isRun || (test.skips && !missing.some(({ skips }) => skips))),
  );
  // Fixtures and providers are called by the framework, under an annotation.
  const unused = after.functions.filter(({ name, body }) => isUnused(name) && !/^\s*@/.test(body.code));
  tally(
    [...idle, ...unused].map(({ body }) => body),
    -1,
  );
  // The names of tests are in the files' strings too, and losing one is not losing a value.
  for (const [{ tests }, step] of [
    [before, 1],
    [after, -1],
  ] as const) {
    const titled = tests.filter(({ path }) => /\.[cm]?[jt]sx?$/.test(path));
    for (const word of titled.flatMap(({ name }) => words(name))) spare.set(word, (spare.get(word) ?? 0) + step);
  }

  const hosts = after.tests.filter((test) => {
    const old = former.get(test);
    return (
      !old ||
      tokens(old.body) !== tokens(test.body) ||
      /\b(for|forEach|each|parametrize|\w+Source)\b|^\(\w+\)/.test(test.body.code)
    );
  });
  const helpers = new Set(before.functions.map(({ name }) => name));
  const isAbsorbed = (old: Test) => {
    const live = hosts.filter((host) => isLive(host, old));
    const calls = callsIn(old.body).filter((name) => !PLUMBING.test(name));
    const reached = calls.filter((name) =>
      live.some(({ uses }) => uses.has(name) || (helpers.has(name) && !mentions.includes(name))),
    );
    const wanted = [...new Set(values(old.body))];
    const lost = wanted.filter((value) => words(value).some((word) => (spare.get(word) ?? 0) <= 0)).length;
    const keepsValues = lost === 0 || (lost < wanted.length && lost <= Math.max(1, wanted.length / 3));
    return live.length > 0 && reached.length * 2 >= calls.length && keepsValues;
  };
  return new Set(missing.filter(isAbsorbed));
}
