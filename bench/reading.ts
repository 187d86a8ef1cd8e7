// Every reader of text that people or agents write, given each shape of text at a tenth of its limit and at the limit.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { withHistoryRow } from '../src/adapters/experiment-log/history-table.js';
import { readResults } from '../src/adapters/experiment-log/results.js';
import { markdownOfHtml } from '../src/adapters/platforms/common/rich-text.js';
import { readConfig } from '../src/config/config-file.js';
import { withResultBlock } from '../src/domain/delivery/result-block-writing.js';
import { reachOf } from '../src/domain/evidence/exam/reach.js';
import { addedPlaceholders, addedSuppressions } from '../src/domain/evidence/markers.js';
import { hypothesisAnswer } from '../src/domain/experiment/answers.js';
import { readEvaluatorOutput } from '../src/domain/experiment/evaluator-output.js';
import { withoutUnanswered } from '../src/domain/issue/forms.js';
import { imagesIn } from '../src/domain/issue/images.js';
import { closedBy } from '../src/domain/issue/links.js';
import { parseIssue } from '../src/domain/issue/parse.js';
import { planAnswer } from '../src/domain/loop/answers.js';
import { handoverAnswer } from '../src/domain/loop/handover.js';
import { prdAnswer } from '../src/domain/prd/answers.js';
import { requirementsIn } from '../src/domain/prd/requirements.js';
import { patchesOf } from '../src/domain/text/diff.js';
import { UserError } from '../src/domain/text/problems.js';
import { redactor } from '../src/domain/text/secrets.js';
import { visibleText } from '../src/domain/text/visible.js';
import { readDocument } from '../src/research/document.js';
import { readRubric } from '../src/research/rubric.js';
import { summaryWith } from '../test/adapters/platforms/local/project.js';
import { report } from './measure.js';

/** Each is repeated to the wanted size. The first are what people paste, and the rest what parsers choke on. */
const SHAPES = [
  '2026-01-02 12:00:01 [INFO] worker_1 * handling <req id=4> at `foo_bar` (x=[1,2]) _done\n',
  '    at Object.run (/srv/app/node_modules/a/index.js:10:3)\n',
  '{"id":1,"tags":["a","b"],"at":"2026-01-02"},',
  'QmFzZTY0IGRhdGE',
  '- [ ] it works\n',
  '| 1 | keep | 0.5 |\n',
  '## Requirements\n\n- R1: a\n\n',
  '## autoresearch result\n\n- **Status**: blocked\n\n',
  'Depends on #3, ',
  'key: value\n',
  '<p>a <b>b</b></p>',
  '<li>a</li>',
  'at run (a.js:1:2) ',
  '> # a\nb\n',
  ...[
    '>',
    '> ',
    '> a\n',
    '- ',
    '-',
    '*',
    '*a ',
    '_a* ',
    '[',
    '[a](',
    '![[]()',
    '`',
    '` ``',
    '~~a',
    '<',
    '<a ',
    '<div>',
  ],
  ...[
    'a <!-- ',
    ' ',
    '\t',
    '\n',
    ' \n',
    '\r',
    '#',
    '# ',
    '(',
    '（a',
    '{',
    '{"a":',
    '"',
    '\\',
    '1',
    '1.',
    '1, ',
    'a:',
    '|',
    '/a',
  ],
];

const KB = 1000;
const ROW = {
  iteration: 1,
  commit: 'abc',
  metric: 1,
  delta: 0,
  status: 'keep',
  description: '',
  timestamp: '',
  notes: '',
};
const dir = mkdtempSync(join(tmpdir(), 'autoresearch-reading-'));

function saved(name: string, text: string): string {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

function additionOf(text: string): string {
  const lines = text.split('\n');
  return `diff --git a/a.js b/a.js\n--- /dev/null\n+++ b/a.js\n@@ -0,0 +1,${lines.length} @@\n+${lines.join('\n+')}\n`;
}

const READERS: [name: string, size: number, read: (text: string) => unknown][] = [
  ['an issue', 750 * KB, (text) => parseIssue('1', `# Title\n\n${text}\n\n- [ ] a`)],
  ['its heading and its item', 375 * KB, (text) => parseIssue('1', `# Title\n\n## a${text}\n\n- [ ] a${text}`)],
  ['an issue on a forge', 750 * KB, (text) => imagesIn(withoutUnanswered(visibleText(`${text}\n\n- [ ] a`)))],
  ["another's pull request", 750 * KB, (text) => closedBy({ server: 'a', path: 'b/c' }, `Fixes ${text}`)],
  ['front matter', 750 * KB, (text) => parseIssue('1', `---\nlabels: ${text}\n---\n# Title`)],
  ['an issue, to add its result', 750 * KB, (text) => withResultBlock(`# Title\n\n${text}`, summaryWith())],
  ['rich text', 750 * KB, (text) => markdownOfHtml(`<ol>${text}</ol>`)],
  ['a PRD', 750 * KB, (text) => requirementsIn(`# Title\n\n## Requirements\n\n- a${text}`)],
  [
    'a research file',
    30 * KB,
    (text) => readDocument(saved('research.md', `# R\n\na${text}\n\n- Goal: a`), 'research.md'),
  ],
  ['its History table', 750 * KB, (text) => withHistoryRow(`## History\n\n${text}`, 'ms', 'a#1', ROW)],
  ['a rubric', 60 * KB, (text) => saved('rubric.md', `## Checks\n\n- a${text}`) && readRubric(dir, 'rubric.md')],
  ['a config file', 60 * KB, (text) => saved('.autoresearch/config.yaml', text) && readConfig(dir)],
  ['a results file', 750 * KB, (text) => readResults(saved('results.tsv', `status\tdescription\n${text}`), 'ms')],
  ["a gate's output", 750 * KB, (text) => redactor(['a-secret-1'])(text)],
  ["an evaluator's output", 750 * KB, (text) => readEvaluatorOutput(text, 'ms')],
  [
    'a diff',
    750 * KB,
    (text) => [addedPlaceholders, addedSuppressions].map((find) => find(patchesOf(additionOf(text)))),
  ],
  [
    'a Makefile',
    60 * KB,
    (text) => reachOf(['make test'], (path) => (path === 'Makefile' ? `test:\n\t${text}` : null)),
  ],
  [
    "an agent's answer",
    750 * KB,
    (text) => [handoverAnswer, planAnswer, hypothesisAnswer, prdAnswer].map(({ read }) => read(`x${text}`)),
  ],
];

/** A refusal is a reading too. */
function attempt(read: (text: string) => unknown, text: string): void {
  try {
    read(text);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

/**
 * Milliseconds for one reading of each size, at the best of three tries in turn. A try of the small text is ten
 * readings, so that both sizes pay for collecting their garbage.
 */
function timesOf(read: (text: string) => unknown, shape: string, size: number) {
  const timeOf = (readings: number) => {
    // Through a buffer, so that V8 does not join the repeats while the clock runs.
    const text = Buffer.from(`${shape.repeat(size / readings / Buffer.byteLength(shape))}x`).toString();
    const start = performance.now();
    for (let reading = 0; reading < readings; reading++) attempt(read, text);
    return (performance.now() - start) / readings;
  };
  const tries = [1, 2, 3].map(() => ({ small: timeOf(10), large: timeOf(1) }));
  return { small: Math.min(...tries.map(({ small }) => small)), large: Math.min(...tries.map(({ large }) => large)) };
}

export default function readingBench() {
  console.log(`Reading: ${SHAPES.length} shapes of text, and ten times as much of each`);
  try {
    for (const [name, size, read] of READERS) {
      const times = SHAPES.map((shape) => timesOf(read, shape, size));
      const total = (which: 'small' | 'large') => times.reduce((sum, time) => sum + time[which], 0);
      const slowest = Math.max(...times.map(({ large }) => large));
      const label = `${name}, ${size / KB} KB (slowest ${slowest.toFixed(0)} ms)`;
      report(label, total('large') / total('small'), 'x', { atMost: 12 });
    }
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
