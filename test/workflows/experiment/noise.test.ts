import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { knobs, lab, trial } from './lab.js';

test('a 20% gain at 0.1% noise takes seven runs of the evaluator, and is reported with its interval', async () => {
  const box = lab({ script: { experiment: trial('faster', knobs(80)) } });
  const runs = join(box.folder, 'runs');
  box.commit({
    'evaluate.sh': `read ms rest < src/knobs; echo $ms >> ${runs}; n=$(wc -l < ${runs})
echo "ms: $((ms * (10000 + n * n * 7 % 29 - 14)))e-4"`,
  });
  const result = await box.optimize('--max-iterations', '1');

  expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 keep']);
  expect(readFileSync(runs, 'utf8').trim().split('\n').map(Number)).toEqual([100, 100, 80, 100, 80, 80, 100]);
  const [, low, high] = /% better \(95% interval ([\d.]+)% to ([\d.]+)%\), from 2 fresh runs/.exec(result.stderr) ?? [];
  expect([19 < low && low < 20, 20 < high && high < 21], result.stderr).toEqual([true, true]);
});
