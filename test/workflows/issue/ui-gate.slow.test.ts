import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../src/system/processes.js';
import { game, TEST_PAGE } from '../../adapters/browser/game.js';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { isWide } from '../../support/breadth.js';
import { CAN_CONFINE, sandbox } from '../../support/sandbox.js';
import { SOLUTION } from '../../support/scenario.js';

/** The browser must start where it cannot write the user's home. */
const HOME = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'user-'));
const STRICT = CAN_CONFINE && { sandbox: 'strict' };

const citingThePage = (many) => ({
  json: {
    criteria: Array.from({ length: many }, (_, index) => ({ id: index + 1, met: true, screen: true, seen: 'page /' })),
    findings: [],
  },
});

test.runIf(isWide)('a canvas game in an empty repository is red until it loads and passes its test.html', async () => {
  const box = sandbox({
    env: { HOME },
    files: {},
    issue: '# Bounce\n\n- [ ] The ball bounces off the walls\n',
    config: { gates: undefined, ui: { criteria: ['The ball is gold'], designs: ['look.png'] }, ...STRICT },
    script: {
      implement: { write: { 'index.html': game({ context: 'getContxt()' }) } },
      fix: [
        { write: { 'index.html': game({ bounce: 'ball.dx' }), 'test.html': TEST_PAGE } },
        { write: { 'index.html': game() } },
      ],
      review: [citingThePage(1), citingThePage(2)],
    },
  });
  box.write({ 'look.png': 'the design' });
  const { stderr, ...result } = await box.start();
  expect(result, stderr).toMatchObject({ status: 'completed', exitCode: 0 });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c fix', 'a review', 'a review']);

  const [implement, threw, failed, review, again] = box.calls().map(({ prompt }) => prompt);
  expect(implement).toContain('window.testResults');
  expect(threw).toMatch(/page \/: Uncaught TypeError: .*getContxt is not a function\n +at \/:5/);
  expect(failed).toContain('test.html: Failed: the ball bounces: dx is 4');
  expect(failed).not.toContain('the ball moves');
  expect(review).toContain('2. The ball is gold');
  expect(again).toContain('it does not answer criteria 2');
  expect(readFileSync(/^- (.*look\.png)$/m.exec(review)[1], 'utf8')).toBe('the design');
  const screenshot = readFileSync(/^- page \/, desktop: (.*\/attachments\/.*)$/m.exec(review)[1]);
  expect(screenshot.toString('latin1', 1, 4)).toBe('PNG');
  expect([screenshot.readUInt32BE(16), screenshot.readUInt32BE(20)]).toEqual([1280, 800]);
  await box.cli(['report', '10', '--out', '../report.html']);
  expect(box.read('../report.html')).toContain(`data:image/png;base64,${screenshot.toString('base64')}`);
  expect(box.git('ls-tree', '--name-only', 'autoresearch/issue-010')).toBe('index.html\ntest.html');
});

test('a plan turns the gate on: with no browser nothing more is paid, and a dev server that never answers is red and ended', async () => {
  const dev = 'echo $$ > "$PID_FILE"; echo waiting for the database; exec sleep 600';
  const config = { plan: 'always', ui: { when: 'planned', start: 'sh dev.sh' } };
  const box = sandbox({
    config: { ...config, ui: { ...config.ui, browser: '/no/chromium' } },
    script: {
      plan: { json: { subtasks: [{ title: 'The page', ui: true }] } },
      implement: { write: { 'dev.sh': dev } },
      fix: { write: { 'dev.sh': 'exit 3' } },
    },
  });
  const reason = expect.stringMatching(/must be checked in a browser, and cannot be: .*ui\.browser/);
  expect(await box.start()).toMatchObject({ status: 'needs_human', agentCalls: 1, reason });

  box.configure(config);
  const PID_FILE = join(box.folder, 'pid');
  const env = { PID_FILE, UI_VERIFY_TIMEOUT: '2' };
  const blocked = await box.json(['start', '-c', '10', '2'], env);
  expect(blocked).toMatchObject({ status: 'blocked', reason: expect.stringContaining('test passed, ui failed') });
  const [plan, implement, fix] = box.calls().map(({ prompt }) => prompt);
  expect(plan).not.toContain('test.html');
  expect(implement).toContain('test.html');
  expect(fix).toMatch(/waiting for the database\s+The app did not start: `sh dev.sh` did not answer on port \d+/);
  expect(identify(Number(readFileSync(PID_FILE, 'utf8')))).toBeNull();
});

test('nothing is reviewed or merged while the app starts on neither tree, and -c goes on once it does', async (context) => {
  const ui = { criteria: ['The ball is gold'], start: 'echo no database; exit 1' };
  const script = { implement: { write: { ...SOLUTION, 'index.html': game() } }, review: citingThePage(3) };
  const { box, hub } = await hosted(context, { script, config: { ui } });
  const unchecked = {
    status: 'needs_human',
    reason: expect.stringMatching(/same on the base. It printed: no database/),
  };
  expect(await box.start()).toMatchObject({ ...unchecked, agentCalls: 1 });
  expect(await box.start('-c')).toMatchObject({ ...unchecked, agentCalls: 0 });
  expect(hub.merges).toEqual([]);

  const file = '.autoresearch/config.yaml';
  box.write({ [file]: box.read(file).replace(`"start":"${ui.start}"`, '"static":"."') });
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(box.calls().at(-1).prompt).toMatch(/Screenshots[\s\S]*3\. The ball is gold/);
  expect(hub.merges).toHaveLength(1);
});
