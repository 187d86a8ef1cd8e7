import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, listProcesses, withVariable } from '../../src/system/processes.js';
import { until } from '../support/owner.js';
import { CAN_CONFINE, sandbox } from '../support/sandbox.js';
import { reviewOf } from '../support/scenario.js';

const page = (more = '') => ({
  'index.html': `<!doctype html><meta name="viewport" content="width=device-width"><ul><li>Milk</li></ul>${more}`,
});
const CLEAR = `<button onclick="document.querySelector('ul').remove()">Clear</button>`;
const FLOW = '- click: Clear\n  - expectNot: Milk';
const ISSUE = `# Clear\n\n- [ ] A button empties the list\n\n## Flows\n\n\`\`\`yaml\nclear the list:\n  ${FLOW}\n\`\`\`\n`;
const UI = { viewports: ['phone'], wait: '3s' };
const GATES = { lint: 'grep -q Milk index.html' };
const isPng = (path) => readFileSync(path).subarray(1, 4).toString() === 'PNG';

test.concurrent('a flow that cannot be played is found with its step and cause, and old scrolling is only mentioned', async () => {
  const flows = { buy: [{ expect: 'Milk' }, { click: 'Checkout' }] };
  const files = page(`${CLEAR}<p style="width: 900px">Wide</p>`);
  const box = sandbox({ agents: [], files, issue: ISSUE, config: { gates: GATES, ui: { ...UI, flows } } });
  const { stderr, ...result } = await box.json(['check', '10']);
  expect(result, stderr).toMatchObject({ ok: false, state: 'known failures', exitCode: 1 });
  expect(stderr).toContain('✓ flow clear the list: passed\n  ✗ flow buy: failed, as on the base');
  expect(stderr).toMatch(/flow buy: [Ss]tep 2\b.*click: Checkout.*"Checkout"/);
  expect(stderr).toMatch(/scrolls sideways by \d+ px in the phone viewport/);
  expect(stderr).toContain(`Pictures, in ${result.pictures}:`);
  expect(result.ui.screenshots.map(({ path, before }) => [isPng(path), before])).toEqual(
    Array(3).fill([true, undefined]),
  );
});

test.concurrent('a killed check leaves no browser and no server', async () => {
  const ui = { ...UI, wait: '1m', start: 'node server.js', flows: { wait: [{ expect: 'Never' }] } };
  const server = `require('http').createServer((request, response) => {
    if (/Chrome/.test(request.headers['user-agent'])) require('fs').writeFileSync(process.env.MARK, '');
    response.end('Milk');
  }).listen(process.env.PORT);`;
  const box = sandbox({ agents: [], files: { 'server.js': server }, config: { gates: undefined, ui } });
  const mark = join(box.folder, 'opened');
  const check = box.cli(['check'], { MARK: mark });
  await until(() => existsSync(mark));
  const all = listProcesses();
  const family = new Set(withVariable(all, `MARK=${mark}`));
  for (const { pid } of family) for (const child of all.filter(({ parent }) => parent === pid)) family.add(child);
  expect(family.size).toBeGreaterThan(4);
  check.kill('SIGKILL');
  await until(() => ![...family].some(isAlive));
});

test.concurrent('an agent checks its work and its flows from inside the sandbox, and none of that is delivered', async () => {
  const HOME = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'user-'));
  const flows = JSON.stringify({ outcome: 'done', flows: { mine: [{ expect: 'Clear' }] } });
  const sh = [
    'test ! -e .autoresearch/config.yaml',
    `echo '${flows}' | autoresearch check --json --flows - > "$SCRIPT_DIR/result.json"`,
    `cp "$(node -p "require('$SCRIPT_DIR/result.json').ui.screenshots[0].path")" "$SCRIPT_DIR/seen.png"`,
  ].join(' && ');
  const box = sandbox({
    env: { HOME },
    files: page(),
    issue: ISSUE,
    config: { gates: GATES, ui: UI, ...(CAN_CONFINE && { sandbox: 'strict' }) },
    script: { implement: { write: page(CLEAR), sh }, review: reviewOf([], [true]) },
  });
  const { stderr, ...result } = await box.start();
  expect(result, stderr).toMatchObject({ status: 'completed', agentCalls: 2 });
  const checked = JSON.parse(readFileSync(join(box.folder, 'result.json'), 'utf8'));
  expect(checked).toMatchObject({
    ok: true,
    base: box.git('rev-parse', 'main'),
    gates: [{ name: 'lint' }, { name: 'ui' }],
  });
  expect(checked.ui.flows.map(({ name, result }) => [name, result])).toEqual([
    ['clear the list', 'proof'],
    ['mine', 'proof'],
  ]);
  expect(isPng(join(box.folder, 'seen.png'))).toBe(true);
  expect(box.git('ls-tree', '-r', '--name-only', 'autoresearch/issue-010')).toBe('index.html');
  expect(result.flows.map(({ name }) => name)).toEqual(['clear the list']);
  const [implement, review] = box.calls();
  expect(implement.prompt).toContain(`${implement.env.PATH.split(':')[0]}/autoresearch check`);
  expect(review.env.AUTORESEARCH_CHECK).toBeUndefined();
});
