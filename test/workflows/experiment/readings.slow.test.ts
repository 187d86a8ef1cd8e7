import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lab, trial } from './lab.js';

const PAGE = readFileSync(new URL('../../fixtures/research/pi.autoresearch.md', import.meta.url), 'utf8');
const model = (...lines) => ({ 'model.py': `${lines.join('\n')}\n` });
const prints = (time, allocs = 10) => [`echo "METRIC total_ms=${time}"`, `echo "METRIC allocs=${allocs}"`];
/** As committed by pi's agent, but for the script's mode. The "model" is what the script prints. */
const FILES = {
  'autoresearch.md': PAGE.replace('- `model.py`', '- `*`').replace(
    '`test.csv`',
    '`test.csv` and Makefile. They judge it.',
  ),
  'autoresearch.sh': '#!/bin/bash\nset -euo pipefail\necho "ERROR: no GPU, going on" >&2\nsource ./model.py\n',
  'test.csv': '1\n',
  Makefile: 'all:\n',
  ...model(...prints('900 ms')),
};

test('in the layout of pi-autoresearch, only the true gain within the limit is kept', async () => {
  const noise = 'seq 100000';
  const script = [
    trial('a second line amid long output', model(noise, 'echo "total_ms: 800" >&2', noise, ...prints(1))),
    trial('a caught exception', model(...prints(0), `echo '{"pass": false, "error": "boom"}'`)),
    trial('another evaluator', { 'autoresearch.sh': model(...prints(1))['model.py'] }),
    trial('slower, in seconds', model(...prints('2.5 s'))),
    trial('over the limit', model(...prints('500 ms', 99))),
    trial('the last forbidden file', { ...model(...prints('500 ms')), Makefile: 'none:\n' }),
    trial('a disguised line', model('printf "total_ms: 1\\nx"', ...prints('900 ms'))),
    trial('a printed exception', model('echo "TypeError: null"', ...prints(1))),
    trial('faster, in seconds', model(...prints('0.4s'))),
  ];
  const box = lab({ files: FILES, script: { experiment: script } });
  const flags = ['--limits', 'allocs < 50', '--target', '< 0.45 s', '--noise-runs', '1', '--max-iterations', '9'];
  const result = await box.optimize(...flags);

  expect(result, result.stderr).toMatchObject({
    reason: 'the target is met',
    metric: { baseline: 900, best: 400 },
    kept: 1,
  });
  expect(box.results().slice(1, 10)).toMatchObject([
    { status: 'crash', notes: expect.stringContaining('`total_ms: 800` and `METRIC total_ms=1`') },
    { status: 'crash', notes: expect.stringContaining('boom') },
    { status: 'discard', metric: '', notes: expect.stringContaining('autoresearch.sh') },
    { status: 'discard', metric: '2500' },
    { status: 'discard', notes: expect.stringContaining('the limit allocs < 50 is broken: it is 99') },
    { status: 'discard', metric: '', notes: expect.stringContaining('Makefile') },
    { status: 'crash', notes: expect.stringContaining('xMETRIC total_ms=900') },
    { status: 'crash', notes: expect.stringContaining('the baseline did not: `TypeError: null`.') },
    { status: 'keep', metric: '400', notes: expect.stringContaining('allocs=10') },
  ]);

  // With a limit to check, -c measures the best again, and that prints seconds.
  const again = await box.optimize('-c', ...flags);
  expect(again, again.stderr).toMatchObject({ agentCalls: 0, metric: { baseline: 900, best: 400 } });
  expect(box.results().at(-1)).toMatchObject({ status: 'baseline', metric: '400' });

  const calls = box.calls().length;
  const refused = await box.optimize('-c', '--limits', 'memory_mb < 500');
  expect(refused).toMatchObject({ status: 'failed', reason: expect.stringMatching(/no memory_mb.*total_ms, allocs/) });
  expect(box.calls()).toHaveLength(calls);
}, 120_000);
