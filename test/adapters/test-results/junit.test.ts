import { execFileSync } from 'node:child_process';
import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { clearReports, collectingEnv, readResults } from '../../../src/adapters/test-results/index.js';
import { project, runGate } from './gate.js';

const reportOf = (xml: string, files = {}) =>
  runGate(project({ 'out.xml': xml, ...files }), 'cp out.xml "$AUTORESEARCH_JUNIT"', { inject: false });
const suiteOf = (name: string) => `<testsuite><testcase classname="a.b.${name}" name="works"/></testsuite>`;

it('reads nested suites, files, classes and every status', () => {
  const xml = `\ufeff<?xml version="1.0"?>
    <testsuites name="all">
      <testsuite name="outer" file="spec/a.rb"><testsuite name="inner"><testcase name="1 &lt; 2&#33;"/></testsuite></testsuite>
      <testsuite name="run">
        <testcase classname="a.SumTest$Inner" name="adds[Sum@1b6d3586]"><flakyFailure/></testcase>
        <testcase classname="a.SumTest" name="fails"><failure message="why"><![CDATA[a &lt; b]]></failure></testcase>
        <testcase classname="a.SumTest" name="007"><skipped/></testcase>
        <testcase classname="a.BrokenTest" name=""><error>no class</error></testcase>
      </testsuite>
    </testsuites>`;
  expect(reportOf(xml, { 'spec/a.rb': '' }).results).toEqual([
    { group: 'spec/a.rb', title: 'outer > inner > 1 < 2!', status: 'passed', path: 'spec/a.rb' },
    { group: 'a.SumTest$Inner', title: 'adds[Sum]', status: 'passed', mark: 'SumTest' },
    { group: 'a.SumTest', title: 'fails', status: 'failed', mark: 'SumTest', output: 'why\na &lt; b' },
    { group: 'a.SumTest', title: '007', status: 'skipped', mark: 'SumTest' },
    { group: 'a.BrokenTest', title: null, status: 'failed', mark: 'BrokenTest', output: 'no class' },
  ]);
});

it.each(['', 'text', '<html/>', '<testsuite><testcase name="a"><fail', '<testsuite><testcase name="a">'])(
  'takes %j for no report',
  (xml) => expect(reportOf(xml).results).toBeNull(),
);

it("counts the gate's own report alone", () => {
  const checkout = project({ 'a.test.mjs': '' });
  expect(runGate(checkout, `node --test; echo '<testsuites/>' > "$AUTORESEARCH_JUNIT"`).results).toEqual([]);
});

it('gives only the place for a report when it may not inject', () => {
  const dir = join(project({}), 'reports');
  expect(collectingEnv({ dir, checkout: project({}) }, {}, false)).toEqual({
    AUTORESEARCH_JUNIT: join(dir, 'junit.xml'),
  });
});

it('keeps both ends of a long failure', () => {
  const xml = `<testsuite><testcase name="a"><failure>first${'&amp;'.repeat(50_000)}last</failure></testcase></testsuite>`;
  expect(reportOf(xml).find('a')?.output).toMatch(/^first&{995}\n…\n&{996}last$/);
});

it("reads Maven's and Gradle's reports from this gate only, and clears all but tracked ones", () => {
  const [old, tracked] = ['target/surefire-reports/TEST-old.xml', 'samples/target/surefire-reports/TEST-a.xml'];
  const checkout = project({
    'core/target/failsafe-reports/TEST-a.xml': suiteOf('CoreIT'),
    'libs/app/build/test-results/test/TEST-a.xml': suiteOf('AppTest'),
    [old]: suiteOf('OldTest'),
    [tracked]: suiteOf('SampleTest'),
  });
  for (const path of [old, tracked]) utimesSync(join(checkout, path), 1000, 1000);
  const read = () =>
    readResults({ dir: join(checkout, 'absent'), checkout }, { from: Date.now() - 60_000, to: Date.now() });
  expect(read()?.map(({ mark }) => mark)).toEqual(['CoreIT', 'AppTest']);
  clearReports(checkout, [tracked]);
  expect(read()).toBeNull();
  expect([old, tracked].map((path) => existsSync(join(checkout, path)))).toEqual([false, true]);
});

it("runs nothing that a job has put in the checkout's git settings when it clears reports", () => {
  const checkout = project({ 'target/surefire-reports/TEST-old.xml': suiteOf('OldTest') });
  execFileSync('sh', ['-c', "git init -q && git add . && git config core.fsmonitor 'touch ran #'"], { cwd: checkout });
  clearReports(checkout, []);
  expect(existsSync(join(checkout, 'ran'))).toBe(false);
});
