import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/adapters/browser/browser.js';
import { sandbox } from '../support/sandbox.js';
import { finding, HAPPY, ISSUE, reviewOf, SCORES, SOLUTION, sub } from '../support/scenario.js';
import { backlog, OWN_FILE } from '../workflows/batch/backlog.js';
import { knobs, lab, trial } from '../workflows/experiment/lab.js';

const HOSTILE = '<script>document.title = "taken"</script><img src=x>';

/** Opens the report of the sandbox's latest run, and checks that none of its text has become markup. */
async function openReport(box) {
  const { file } = await box.json(['report', '--out', join(box.folder, 'out/report.html')]);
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

  const { title, points, textOf } = await openReport(box);
  expect(title).toMatch(/^减法/);
  expect(await textOf('Criteria')).toMatch(/met\s+sub\(5, 3\) is 2\s+src\/sub\.js:1/);
  expect(await textOf('Findings by round')).toContain(HOSTILE);
  expect(await textOf('Cost by agent')).toMatch(/c\s+1\s.*\$0\.50/);
  expect(await textOf('Diff')).toContain(`+exports.sub = (a, b) => a - b; // ${HOSTILE}`);
  expect(points).toEqual(['b: 79, fail', 'c: 88, pass']);
});

test("a batch's report has each issue's result, and what its agents cost", async () => {
  const script = { implement: { ...OWN_FILE, usage: { costUsd: 2 } } };
  const box = backlog({ 1: '', 2: '', 3: 'Depends on #9' }, { script });
  await box.json(['batch']);

  const { points, textOf } = await openReport(box);
  expect(await textOf('Issues')).toMatch(/1\s+completed\s+Part 1\s+100\s.*\$2\.00.*3\s+blocked\s+Part 3\s/s);
  expect(await textOf('Cost by agent')).toMatch(/a\s+2\s.*\$4\.00/);
  expect(points).toEqual(['issue 1', 'issue 2']);
  expect(await textOf('Scores')).toMatch(/\s0\s+20\s+40\s+60\s+80\s+100\s+1\s/);
});

test("an experiment's report has every hypothesis, and only the kept change", async () => {
  const script = { experiment: [trial(HOSTILE, knobs(50)), trial('slower', knobs(70))] };
  const box = lab({ keys: { 'Max iterations': 2 }, script });
  await box.optimize();

  const { points, textOf } = await openReport(box);
  expect(await textOf('Iterations')).toMatch(/1\s+keep\s+50\s+-50\s+<script>.*2\s+discard\s+70\s.*slower/s);
  expect(await textOf('Diff')).toContain('-100 100 green\n+50 50 green');
  expect(points.toSorted()).toEqual([HOSTILE, 'baseline', 'slower']);
});
