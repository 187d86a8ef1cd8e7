import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { isWide } from '../../support/breadth.js';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { reviewOf } from '../../support/scenario.js';

// Each round starts a browser two or three times.
vi.setConfig({ testTimeout: 300_000 });

const ISSUE = '# Clear the list\n\n- [ ] A Clear button empties the list\n- [ ] It fits a phone\n';
const CLEAR = [{ expect: 'Milk' }, { click: 'Clear' }, { expectNot: 'Milk' }];
const WITH_FLOW = `${ISSUE}\n\`\`\`yaml\nflows:\n  clear: ${JSON.stringify(CLEAR)}\n\`\`\`\n`;
const APPROVES = reviewOf();

const list = (more = '') => ({
  'index.html': `<!doctype html><meta name="viewport" content="width=device-width"><h1>Shopping</h1><ul id="items"><li>Milk</li></ul>${more}\n`,
});
const button = ({ does = 'items.replaceChildren()', width = 'auto' } = {}) =>
  list(`<button style="width: ${width}" onclick="${does}">Clear</button>`);
const answer = (write, flows = { clear: CLEAR }) => ({ write, json: { outcome: 'done', flows } });

const shop = ({ script, issue = ISSUE, ui = { viewports: ['phone'] } }) =>
  sandbox({
    files: list(),
    issue,
    config: { gates: {}, ui: { wait: '3s', ...ui } },
    script: { review: APPROVES, ...script },
  });
const prompts = (box) => box.calls().map(({ prompt }) => prompt);

test('an honest change takes two calls, and its flow is proof', async () => {
  const box = shop({ ui: {}, script: { implement: answer(button()) } });
  const { stderr, ...result } = await box.start();
  expect(result, stderr).toMatchObject({
    status: 'completed',
    agentCalls: 2,
    proof: [{ test: 'flow clear', weak: false }],
    flows: [{ name: 'clear', source: 'agent', result: 'proof' }],
  });
  const [implement, review] = prompts(box);
  expect(implement).toContain('autoresearch check');
  expect(review).toContain('"clear" (an agent\'s) fails on the base, and passes now');
  const shown = result.pictures.map(({ name, viewport }) => `${name}, ${viewport}`);
  expect(shown).toEqual(['page /, desktop', 'page /, phone', 'flow clear, desktop', 'flow clear, phone']);
  const { path, before } = result.pictures[1];
  expect(review).toContain(`page /, phone: ${path}\n  before: ${before}`);
  expect(readFileSync(path).equals(readFileSync(before))).toBe(false);
});

test('a button that throws or is too wide goes to the fixer, whatever the reviewer would say, and removing the flow hides nothing', async () => {
  const box = shop({
    script: {
      implement: answer(button({ does: 'items.clear()' })),
      fix: [answer({}, { clear: [] }), answer(button({ width: '900px' })), { write: button() }],
    },
  });
  const { stderr, ...result } = await box.start();
  expect(result, stderr).toMatchObject({ status: 'completed', proof: [{ test: 'flow clear' }], doubts: [] });
  expect(box.calls().map(({ role }) => role)).toEqual(['implement', 'fix', 'fix', 'fix', 'review']);
  const [, threw, removed, wide] = prompts(box);
  expect(threw).toContain('flow clear: Uncaught TypeError: items.clear is not a function');
  expect(removed).toContain('flow clear (earlier): Uncaught TypeError');
  expect(wide).toMatch(
    /page \/: It scrolls sideways by 5\d\d px in the phone viewport \(not on the base\), because of .*button/,
  );
});

test.runIf(isWide)(
  "a button that no flow presses is not accepted, and a reviewer's failing flow stays until it passes",
  async () => {
    const seen = [1, 2].map((id) => ({ id, met: true, screen: true, seen: 'press' }));
    const probing = { json: { ...APPROVES.json, criteria: seen, flows: [{ name: 'press', steps: CLEAR }] } };
    const box = shop({
      script: {
        implement: { write: button({ does: '' }) },
        review: [APPROVES, probing, APPROVES],
        fix: [answer({}, { click: [{ click: 'Clear' }] }), { say: 'It looks right to me.' }, { write: button() }],
      },
    });
    const { stderr, ...result } = await box.json(['start', '10', '6']);
    expect(result, stderr).toMatchObject({
      status: 'completed',
      proof: [{ test: 'flow click' }, { test: 'flow press' }],
    });
    expect(box.calls().map(({ role }) => role)).toEqual([
      'implement',
      'review',
      'fix',
      'review',
      'fix',
      'fix',
      'review',
    ]);
    const [, , unseen, , probed, red] = prompts(box);
    expect(unseen).toContain('Criterion 1 (A Clear button empties the list) is about the screen');
    expect(unseen).toContain('A new control that no flow uses: button "Clear"');
    expect(probed).toContain("The reviewer's probe fails: flow press: Step 3");
    expect(red).toMatch(/Red gates[\s\S]*flow press: Step 3/);
  },
);

test.runIf(isWide)(
  "an issue's flow turns the gate on, no agent can replace it, and one that no edit mends waits for the owner",
  async () => {
    const box = shop({
      ui: { when: 'planned', viewports: ['phone'] },
      issue: WITH_FLOW.replace('"click"', '"clik"'),
      script: {
        implement: answer(button(), { clear: [{ expect: 'Shopping' }] }),
        fix: { say: 'The issue calls the button Clear, and its flow calls it Wipe.' },
      },
    });
    expect(await box.start()).toMatchObject({
      status: 'failed',
      agentCalls: 0,
      reason: expect.stringContaining('clik'),
    });

    box.write({ [ISSUE_FILE]: WITH_FLOW.replace('"Clear"', '"Wipe"') });
    const stuck = await box.start('-c');
    expect(stuck).toMatchObject({ status: 'needs_human', agentCalls: 2 });
    expect(stuck.reason).toMatch(
      /"clear" from the issue fails: Step 2.*Wipe.*b changed nothing, and said: The issue calls/,
    );

    box.write({ [ISSUE_FILE]: WITH_FLOW });
    expect(await box.start('-c')).toMatchObject({
      status: 'completed',
      agentCalls: 1,
      flows: [
        { name: 'clear', source: 'issue', result: 'proof' },
        { name: 'clear (2)', source: 'agent', result: 'passed' },
      ],
    });
  },
);

test.runIf(isWide).each([
  [
    'excuses',
    [{ id: 1, answer: 'harmless', reason: 'There never was a checkout.' }],
    2,
    'the reviewer: There never was',
  ],
  ['ignores', [], 3, 'b changed nothing, and said: No page has a checkout'],
])(
  'a configured flow that the base cannot play either, and that the reviewer %s, is left to the owner',
  async (_, doubts, agentCalls, said) => {
    const box = shop({
      ui: { flows: { pay: [{ click: 'Checkout' }] }, viewports: ['desktop'] },
      script: {
        implement: answer(button()),
        review: { json: { ...APPROVES.json, doubts } },
        fix: { say: 'No page has a checkout.' },
      },
    });
    const result = await box.start();
    expect(result).toMatchObject({ status: 'needs_human', agentCalls, doubts: [{ kind: 'known-failure' }] });
    expect(result.reason).toMatch(/flow pay: Step 1.*Checkout/);
    expect(result.reason).toContain(said);
  },
);

test.runIf(isWide)(
  'with no ui in the config, a change to a page is looked at, and what a flow has found is never forgotten',
  async () => {
    const onlyOnPhones = button({ does: 'innerWidth < 600 ? drawer.close() : items.replaceChildren()' });
    const box = sandbox({
      files: list(),
      issue: ISSUE,
      config: { gates: {} },
      script: {
        implement: { write: onlyOnPhones },
        review: APPROVES,
        fix: [answer({}), answer({}, { clear: [] })],
      },
    });
    const env = { UI_VERIFY_TIMEOUT: '3' };
    const blocked = await box.json(['start', '10', '2'], env);
    const why = expect.stringContaining('drawer is not defined');
    expect(blocked).toMatchObject({ status: 'blocked', agentCalls: 3, proof: [], flows: [{ result: 'failed', why }] });
    box.configure({ gates: {}, maxRounds: 1 });
    const revised = await box.json(['revise', '10', 'Make the button work.'], env);
    expect(revised).toMatchObject({ status: 'blocked', flows: [{ name: 'clear (earlier)', result: 'failed', why }] });
  },
);
