import { expect, test } from 'vitest';
import { checkResearch } from '../../src/runs/start-experiment.js';
import { sandbox } from '../support/sandbox.js';

test('a notice that quotes the research masks the secrets in it', async () => {
  const { dir, env } = sandbox();
  const SHOP_TOKEN = 'made-up-4f9a7c2e81d3';
  const options = { goal: 'Faster', metric: 'ms', direction: 'minimize', evaluator: 'sh bench.sh', allowed: 'src' };
  const guard = `Logging in with ${SHOP_TOKEN} must still work`;

  const { research } = await checkResearch(undefined, { ...options, guard, project: dir }, { ...env, SHOP_TOKEN });

  expect(research.notices.join()).toContain('"Logging in with [redacted] must still work" under Guard is prose');
  expect(JSON.stringify(research)).not.toContain(SHOP_TOKEN);
});
