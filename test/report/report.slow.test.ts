import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/adapters/browser/browser.js';
import { readIfPresent } from '../../src/system/files.js';
import { sandbox } from '../support/sandbox.js';
import { finding, HAPPY, ISSUE, reviewOf, SCORES, SOLUTION, sub } from '../support/scenario.js';
import { backlog, OWN_FILE, PASS, statusesOf } from '../workflows/batch/backlog.js';
import { knobs, lab, trial } from '../workflows/experiment/lab.js';

const HOSTILE = '<script>document.title = "taken"</script><img src=x>';

/** Opens a report, and checks that none of its text has become markup. */
async function openReport(box, ...args) {
  const { file } = await box.json(['report', ...args, '--out', join(box.folder, 'out/report.html')]);
  const browser = await chromium.launch({
    executablePath: findBrowser(process.env),
    args: ['--disable-background-networking'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`file://${file}`);
  expect(await page.locator('script, img, b').count()).toBe(0);
  return {
    title: await page.title(),
    points: await page.locator('svg circle title').allTextContents(),
    textOf: (heading) =>
      page.locator('section', { has: page.getByRole('heading', { name: heading, exact: true }) }).innerText(),
  };
}

test("an issue's report has its criteria, findings, cost and diff", async () => {
  const review = [reviewOf([finding('correctness', 'serious', HOSTILE)]), { ...SCORES[88], usage: { costUsd: 0.5 } }];
  const script = { ...HAPPY, implement: { write: SOLUTION }, review, fix: { write: sub(HOSTILE) } };
  const box = sandbox({ script, issue: ISSUE.replace('Add subtraction', '减法 `<b>`') });
  await box.start();

  const { title, points, textOf } = await openReport(box, '--latest');
  expect(title).toMatch(/^减法/);
  expect(await textOf('Criteria')).toMatch(/met\s+sub\(5, 3\) is 2\s+src\/sub\.js:1/);
  expect(await textOf('Findings by round')).toContain(HOSTILE);
  expect(await textOf('Cost by agent')).toMatch(/c\s+1\s.*\$0\.50/);
  expect(await textOf('Diff')).toContain(`+exports.sub = (a, b) => a - b; // ${HOSTILE}`);
  expect(points).toEqual(['b: 79, fail', 'c: 88, pass']);
});

test('the morning tells of each issue once, opens any past batch, and needs no history', async () => {
  const secret = 'hunter2-4f9a81c7d3';
  const asks = {
    json: { outcome: 'question', summary: `Is it ${secret} or \u001b[2J${HOSTILE}?` },
    usage: { costUsd: 1 },
  };
  const [writes, solves] = [OWN_FILE, { write: SOLUTION }].map((action) => ({ ...action, usage: { costUsd: 2 } }));
  const script = { implement: writes, fix: solves, '1/implement': [asks, solves], '2/implement': asks };
  const config = { gates: { test: 'node --test' } };
  const review = { json: { ...PASS.json, testsExempt: 'it has no code' }, usage: { costUsd: 0 } };
  const box = backlog({ 1: '', 2: '', 3: '', 4: 'Depends on #9' }, { script: { ...script, review }, config });
  const quiet = await box.cli(['report']);
  expect(quiet).toMatchObject({
    stdout: expect.stringMatching(/^file:\S+$/),
    stderr: expect.stringMatching(/^Nothing ran/),
  });
  await box.json(['batch']);
  const since = new Date().toISOString();
  await box.json(['revise', '1', 'The first']);
  await box.json(['merge', '1']);
  await box.json(['batch']);

  const shell = { SHOP_API_KEY: secret };
  const morning = await box.json(['report'], shell);
  const lists = ({ merged, needsYou, spend }) => ({
    merged: merged.map(({ issue, runs, proof, spend }) => [
      issue,
      runs.length,
      proof.map(({ test }) => test),
      spend.costUsd,
    ]),
    needsYou: needsYou.map(({ command }) => command),
    costUsd: spend.costUsd,
  });
  const needsYou = [expect.stringMatching(/^autoresearch revise 2 /), 'autoresearch merge 3'];
  const proof = [expect.stringContaining('sub')];
  expect(lists(morning)).toEqual({ merged: [['1', 3, proof, 3]], needsYou, costUsd: 6 });
  expect(morning).toMatchObject({
    running: [],
    ended: [],
    notStarted: [{ issue: '4' }],
    problems: [],
    spend: { agentCalls: box.calls().length },
  });
  const { stderr } = await box.cli(['report'], shell);
  expect(stderr).toMatch(/^1 change merged, 2 need you.*autoresearch merge 3/s);
  expect(stderr).not.toContain('\u001b');
  expect(stderr + JSON.stringify(morning) + readFileSync(morning.file, 'utf8')).not.toContain(secret);
  expect(await (await openReport(box)).textOf('Needs you')).toContain(HOSTILE);
  // The run that merged it paid for no review.
  await box.cli(['report', '1', '--out', morning.file]);
  expect(readFileSync(morning.file, 'utf8')).toContain('done-1.txt exists');
  // What still waits is told, however old it is.
  expect(lists(await box.json(['report', '--since', since]))).toEqual({
    merged: [['1', 2, proof, 2]],
    needsYou,
    costUsd: 2,
  });

  const [second, first] = (await box.json(['status', '--batches'])).batches;
  expect(second.run).toBe(first.run);
  const { points, textOf } = await openReport(box, first.key);
  expect(await textOf('Issues')).toMatch(/1\s+needs_human.*3\s+completed\s+Part 3\s+100\s.*\$2\.00.*4\s+blocked/s);
  expect(await textOf('Cost by agent')).toMatch(/a\s+3\s.*\$4\.00/);
  expect(points).toContain('issue 3');
  expect(await textOf('Scores')).toMatch(/\s0\s+20\s+40\s+60\s+80\s+100\s+1\s/);

  // A home with the runs' folders, and no history.
  const bare = { AUTORESEARCH_HOME: join(box.folder, 'bare') };
  const runs = (home) => join(home.AUTORESEARCH_HOME, 'runs');
  const isOurs = (key) => readIfPresent(join(runs(box.env), key, 'end.json'))?.includes(box.dir);
  for (const key of readdirSync(runs(box.env)).filter(isOurs))
    cpSync(join(runs(box.env), key), join(runs(bare), key), { recursive: true });
  const past = await box.json(['status', first.key], bare);
  expect(statusesOf(past)).toEqual({ 1: 'needs_human', 2: 'needs_human', 3: 'completed' });
  writeFileSync(join(runs(bare), morning.needsYou[0].key, 'end.json'), '{"entry":{}}');
  const damaged = await box.json(['report'], bare);
  expect(lists(damaged)).toEqual(lists(morning));
  expect(damaged.problems).toEqual([expect.stringContaining(`${morning.needsYou[0].key} is damaged`)]);
});

test("an experiment's report has every hypothesis, and only the kept change", async () => {
  const script = { experiment: [trial(HOSTILE, knobs(50)), trial('slower', knobs(70))] };
  const box = lab({ keys: { 'Max iterations': 2 }, script });
  await box.optimize();

  const { points, textOf } = await openReport(box, '--latest');
  expect(await textOf('Iterations')).toMatch(/1\s+keep\s+50\s+-50\s+<script>.*2\s+discard\s+70\s.*slower/s);
  expect(await textOf('Diff')).toContain('-100 100 green\n+50 50 green');
  expect(points.toSorted()).toEqual([HOSTILE, 'baseline', 'slower']);
  expect((await box.json(['report'])).ended).toMatchObject([
    { why: expect.stringMatching(/ms: 100 → 50.*1 of 2 kept/) },
  ]);
});
