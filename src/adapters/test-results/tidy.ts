import stripAnsi from 'strip-ansi';
import type { TestResult } from '../../domain/evidence/test-result.js';
import type { Sources } from './sources.js';

/** Hides secrets. It comes before any cut, which could leave half of one. */
export type Mask = (text: string) => string;

const KEPT_END = 1000;
const RUNNER_FRAME =
  /^\s+at (.*(node:|\bnode_modules\/|<anonymous>\)$)|(org\.(junit|gradle|apache\.maven)|java\.base|jdk)\b)/;

/** Some runners put the cause first and others last, so a long text loses its middle. */
function shortened(output: string, mask: Mask): string {
  const lines = mask(stripAnsi(output)).split('\n');
  const text = lines.filter((line) => !RUNNER_FRAME.test(line)).join('\n');
  return (text.length > 2 * KEPT_END ? `${text.slice(0, KEPT_END)}\n…\n${text.slice(-KEPT_END)}` : text).trim();
}

/** Takes the checkout's own path out of a result, and keeps a short output for a failure only. */
export function tidy({ output, ...result }: TestResult, { withoutRoot }: Sources, mask: Mask): TestResult {
  const reason = result.status === 'failed' && output ? shortened(withoutRoot(output), mask) : '';
  return {
    ...result,
    group: withoutRoot(result.group),
    title: result.title === null ? null : mask(withoutRoot(result.title)),
    ...(reason ? { output: reason } : {}),
  };
}
