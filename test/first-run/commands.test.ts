import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { table } from '../../src/cli/render/table.js';
import { budgetGap } from '../../src/config/budget-gaps.js';
import { vaguenessOf } from '../../src/domain/vagueness.js';
import { findBrowser } from '../../src/ui/browser.js';
import { sandbox } from '../support/sandbox.js';
import { finding, HAPPY, ISSUE, reviewOf, SCORES, SOLUTION, sub } from '../support/scenario.js';

test('the demo goes through a red gate, a failed review and acceptance, and ends with its links', async () => {
  const box = sandbox();
  const { stdout, exitCode } = await box.cli(['demo'], { TMPDIR: box.folder, PASSING_SCORE: '100' });
  expect(stdout).toMatch(
    /scripted[\s\S]*gates: red[\s\S]*not passed[\s\S]*, passed[\s\S]*completed[\s\S]*Report: file:.*\nWeb UI: http/,
  );
  expect(stdout).not.toContain('\u001b');
  expect(exitCode).toBe(0);
  expect(readFileSync(fileURLToPath(/Report: (\S+)/.exec(stdout)[1]), 'utf8')).toContain('Turn titles into URL slugs');
});

test('init writes a config that loads, overwrites nothing, and doctor then says what is left', async () => {
  const box = sandbox({ issue: null });
  const agents = JSON.parse(box.read('.autoresearch/config.yaml')).customAgents;
  rmSync(join(box.dir, '.autoresearch'), { recursive: true });
  box.write({ '.autoresearch/program.md': 'Mine.' });
  expect(await box.json(['init'])).toMatchObject({
    kept: ['.autoresearch/program.md'],
    written: expect.arrayContaining(['.autoresearch/issues/example.md']),
  });
  expect(box.read('.autoresearch/program.md')).toBe('Mine.');
  expect(box.read('.autoresearch/config.yaml')).toContain('\ngates:\n  test: npm test\n');
  expect(Object.keys(JSON.parse(box.read('.autoresearch/config.schema.json')).properties)).toContain('budget');

  const config = `${box.read('.autoresearch/config.yaml')}customAgents: ${JSON.stringify(agents)}\n`;
  box.write({
    '.autoresearch/config.yaml': config,
    '.autoresearch/issues/issue-1-x.md': box.read('.autoresearch/issues/example.md'),
  });
  expect(await box.json(['doctor', '-a', 'a'])).toMatchObject({ ok: true, exitCode: 0 });
  const preview = await box.json(['start', '1', '-a', 'a,b', '--dry-run']);
  expect(preview).toMatchObject({
    gates: { test: 'npm test' },
    delivery: expect.stringContaining('autoresearch/issue-001'),
    warnings: [],
  });
  expect(preview.criteria).toHaveLength(3);
  expect(box.git('branch')).toBe('* main');

  box.write({ '.autoresearch/config.yaml': config.replace('npm test', 'no-such-runner') });
  const { checks, exitCode } = await box.json(['doctor', '-a', 'nobody'], {
    AUTORESEARCH_TEMPORAL_BIN: '/no/such/temporal',
  });
  expect(checks.filter(({ state, fix }) => state === 'failed' && fix).map(({ check }) => check)).toEqual([
    'server',
    'settings',
    'gates',
  ]);
  expect(exitCode).toBe(1);
});

test('a report shows the run in a browser with all text inert, and the webhook is told once', async () => {
  const told = [];
  const server = createServer(async (request, response) => {
    told.push(JSON.parse(Buffer.concat(await request.toArray())));
    response.writeHead(told.length === 1 ? 500 : 204).end();
  }).listen(0, '127.0.0.1');
  await new Promise((resolve) => server.once('listening', resolve));
  onTestFinished(() => server.close());
  const hostile = '<script>document.title = "taken"</script><img src=x>';
  const review = [reviewOf([finding('correctness', 'serious', hostile)]), { ...SCORES[88], usage: { costUsd: 0.5 } }];
  const script = { ...HAPPY, implement: { write: SOLUTION }, review, fix: { write: sub(hostile) } };
  const webhook = `http://127.0.0.1:${server.address().port}/hook/secret-path-123`;
  const box = sandbox({ script, issue: ISSUE.replace('Add subtraction', '减法 `<b>`'), config: { webhook } });
  const { run } = await box.start();
  expect(told.map(({ id }) => id)).toEqual([told[0].id, told[0].id]);
  expect(told[1]).toMatchObject({ event: 'ended', run, status: 'completed', score: 88 });
  expect(JSON.stringify(box.calls())).not.toContain('secret-path-123');

  const { file } = await box.json(['report', '--out', join(box.folder, 'out/report.html')]);
  const browser = await chromium.launch({
    executablePath: findBrowser(process.env),
    args: ['--disable-background-networking'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`file://${file}`);
  const textOf = (heading) =>
    page.locator('section', { has: page.getByRole('heading', { name: heading, exact: true }) }).innerText();
  expect(await page.title()).toMatch(/^减法/);
  expect(await page.locator('script, img, b').count()).toBe(0);
  expect(await textOf('Criteria')).toMatch(/met\s+sub\(5, 3\) is 2\s+src\/sub\.js:1/);
  expect(await textOf('Findings by round')).toContain(hostile);
  expect(await textOf('Cost by agent')).toMatch(/c\s+1\s.*\$0\.50/);
  expect(await textOf('Diff')).toContain(`+exports.sub = (a, b) => a - b; // ${hostile}`);
  expect(await page.locator('svg circle title').allTextContents()).toEqual(['b: 79, fail', 'c: 88, pass']);
});

test('every command has an example in its help, and help needs no home', async () => {
  const box = sandbox();
  const env = { AUTORESEARCH_HOME: join(box.folder, 'unused') };
  const names = [...(await box.cli(['--help'], env)).stdout.split('Commands:')[1].matchAll(/^ {2}([a-z]+) /gm)].map(
    ([, name]) => name,
  );
  expect(names).toEqual(expect.arrayContaining(['start', 'batch', 'optimize', 'report', 'ui', 'init']));
  for (const name of names.filter((each) => each !== 'help' && each !== 'autoresearch')) {
    expect((await box.cli([name, '--help'], env)).stdout).toMatch(new RegExp(`Examples?:\\n.*autoresearch ${name}`));
  }
  expect(existsSync(env.AUTORESEARCH_HOME)).toBe(false);
});

test('Chinese text takes two columns in a table', () => {
  expect(
    table([
      ['导出', 'x'],
      ['csv', 'y'],
    ]),
  ).toBe('导出  x\ncsv   y');
});

test.each([
  [[], 'no acceptance criteria'],
  [['The page looks good'], 'looks good'],
  [['界面更美观'], '美观'],
  [['Startup is faster than 200 ms', 'An empty file is refused'], undefined],
])('vagueness of %j', (texts, warning) => {
  const warnings = vaguenessOf({ body: '', criteria: texts.map((text, index) => ({ id: index + 1, text })) });
  expect(warnings).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test('a budget in dollars alone is said not to limit an agent that reports no cost', () => {
  const agents = ['claude', 'codex'].map((name) => ({ name, kind: name }));
  expect(budgetGap({ agents, budget: { usd: 5, tokens: null, timeMs: null } })).toContain('does not limit codex,');
  expect(budgetGap({ agents, budget: { usd: 5, tokens: 1000, timeMs: null } })).toBeNull();
});
