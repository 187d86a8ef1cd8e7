import { describe, expect, test } from 'vitest';
import { deletedTestPages } from '../../../src/activities/issue/ui-gate.js';
import { excusedScrolling } from '../../../src/domain/evidence/check.js';
import { BLANK_REPORT } from '../../../src/domain/evidence/gate.js';
import { withUnseen } from '../../../src/domain/evidence/ui.js';
import { judgeLooks } from '../../../src/domain/evidence/ui-verdict.js';
import { reviewAnswer } from '../../../src/domain/loop/answers.js';
import { handoverAnswer } from '../../../src/domain/loop/handover.js';
import { bestOf, worthRetrying } from '../../../src/domain/ui/faults.js';
import { flowsToPlay, withAnswer } from '../../../src/domain/ui/flow-list.js';
import { asksForScrolling } from '../../../src/domain/ui/scrolling.js';

const STEPS = [{ click: 'Clear' }, { expect: 'Empty' }];
const THROWN = 'Uncaught TypeError: x is not a function';
const view = (px = 0, element = 'button') => ({
  viewport: 'phone',
  picture: '/a/1.png',
  overflow: px ? { px, element } : null,
});
const page = (more = {}) => ({
  kind: 'page',
  name: '/',
  stop: null,
  errors: [],
  views: [view()],
  controls: [],
  ...more,
});
const flow = (more = {}) => page({ kind: 'flow', name: 'clear', ...more });
const stop = (step) => ({ stop: { step, why: `Step ${step} fails` } });
const seen = (...checks) => ({ kind: 'seen', checks, failingTests: null, logged: [], refused: [], job: null });
const unseen = (kind, output = '') => ({ kind, why: 'It ended with 1.', output, job: null });

function judge(head, base, { source = 'agent', mayScroll = false } = {}) {
  return judgeLooks({ head, base, flows: [{ name: 'clear', steps: STEPS, source }], mayScroll });
}

describe('a flow', () => {
  const throws = { errors: [`${THROWN}\n at /app.js:3`] };
  test.each([
    ['agent', {}, stop(1), 'proof', 'passed'],
    ['agent', {}, throws, 'proof', 'passed'],
    ['agent', {}, {}, 'passed', 'passed'],
    ['agent', {}, { stop: { step: 1, why: 'no file', lacksFile: true } }, 'passed', 'passed'],
    ['agent', stop(1), stop(1), 'failed', 'failed'],
    ['issue', stop(1), stop(1), 'failed', 'failed'],
    ['issue', throws, throws, 'failed', 'failed'],
    ['agent', throws, { ...stop(2), ...throws }, 'proof', 'known failures'],
    ['config', {}, stop(1), 'proof', 'passed'],
    ['config', stop(1), stop(1), 'known failure', 'known failures'],
    ['config', stop(2), stop(1), 'failed', 'failed'],
    ['config', stop(1), stop(2), 'failed', 'failed'],
    ['config', stop(1), {}, 'failed', 'failed'],
    ['config', { ...stop(1), ...throws }, stop(1), 'failed', 'failed'],
  ])('from the %s with %j on the head and %j on the base is %s', (source, now, before, result, state) => {
    const { report, run } = judge(seen(page(), flow(now)), seen(page(), flow(before)), { source });
    expect(report).toMatchObject({ state, flows: [{ name: 'clear', result }] });
    expect([run.passed, run.isKnownFailure]).toEqual([state === 'passed', state === 'known failures' || undefined]);
  });

  test('is proof where the base has no app, and not where the base could not be looked at', () => {
    const resultOn = (base) => judge(seen(flow()), base).report.flows[0].result;
    expect([unseen('no-app'), unseen('cut-short'), null].map(resultOn)).toEqual(['proof', 'passed', 'passed']);
  });

  test('is not failed by an error that the base has on opening, which is one known failure', () => {
    const [now, before] = [{ errors: [`${THROWN}\n at /app.js:9`] }, throws];
    const { report, suspicions } = judge(seen(page(now), flow(now)), seen(page(before), flow(before)));
    expect(report).toMatchObject({ state: 'known failures', flows: [{ result: 'passed' }] });
    expect(suspicions).toMatchObject([{ kind: 'known-failure', subject: `in the browser: ${THROWN}` }]);
  });

  test.each([
    ['fails at an expectation is a doubt', stop(2), 'passed', ['dropped-flow']],
    ['names a control wrongly is nothing', { stop: { ...stop(1).stop, lacksTarget: true } }, 'passed', []],
    ['finds its control disabled is a doubt', stop(1), 'passed', ['dropped-flow']],
    ['makes the page throw is red', throws, 'failed', []],
  ])('that was dropped and %s', (_, now, state, kinds) => {
    const { report, suspicions } = judge(seen(flow(now)), seen(flow(stop(1))), { source: 'dropped' });
    expect([report.state, suspicions.map(({ kind }) => kind)]).toEqual([state, kinds]);
  });

  test("that cannot be read is red as an agent's, and waits for a person as the issue's", () => {
    const stateOf = (source) => {
      const flows = [{ name: 'x', steps: [], source, problem: 'Step 1 is unknown.' }];
      return judgeLooks({ head: seen(page()), base: seen(page()), flows, mayScroll: false }).report;
    };
    expect(stateOf('agent')).toMatchObject({ state: 'failed', why: expect.stringContaining('Step 1 is unknown') });
    expect(stateOf('issue').state).toBe('not checked');
  });

  test('is blamed only where the page shows no fault of its own', () => {
    const playedWith = (now) => judge(seen(flow(now)), seen(flow(stop(1))), { source: 'issue' }).report.flows[0];
    expect([stop(2), { ...stop(2), ...throws }].map((now) => playedWith(now).isUnplayable)).toEqual([true, undefined]);
  });

  test('leaves an old error to the owner where a host was refused', () => {
    const look = { ...seen(page(throws)), refused: ['cdn.example.com'] };
    expect(judge(look, look).suspicions).toMatchObject([
      {
        path: '.autoresearch/config.yaml',
        subject: expect.stringContaining('ui.reach'),
        detail: expect.stringContaining('cdn.example.com'),
      },
    ]);
  });

  test('is tried again in an app that always throws, and not where it throws more', () => {
    const stumbled = flow({ ...stop(1), ...throws });
    expect(worthRetrying([page(throws), stumbled])).toEqual([stumbled]);
    expect(worthRetrying([page(), stumbled])).toEqual([]);
    expect(bestOf([stumbled], [flow()]).checks).toEqual([flow(throws)]);
  });

  test('that passes on its second try is flaky', () => {
    expect(bestOf([page(), flow(stop(1))], [flow()])).toEqual({ checks: [page(), flow()], flaky: ['flow clear'] });
    expect(bestOf([flow(stop(2))], [flow(stop(1))])).toEqual({ checks: [flow(stop(2))], flaky: [] });
  });
});

test.each([
  [unseen('no-machine'), null, 'not checked'],
  [unseen('no-app'), unseen('no-app'), 'not checked'],
  [unseen('no-app'), seen(page()), 'failed'],
  [unseen('app-down', '10:01 no database on 5432'), unseen('app-down', '10:02 no database on 5432'), 'not checked'],
  [unseen('app-down', 'SyntaxError'), unseen('app-down', 'no such file'), 'failed'],
  [unseen('app-down'), seen(page()), 'failed'],
  [unseen('no-login'), unseen('no-login'), 'not checked'],
  [unseen('no-login'), seen(page()), 'failed'],
  [unseen('cut-short'), null, 'failed'],
])('%j, with the base %j, is %s', (head, base, state) => {
  const { report, run } = judge(head, base);
  expect([report.state, run?.passed]).toEqual([state, state === 'failed' ? false : undefined]);
});

describe('sideways scrolling', () => {
  const wide = (px, more = {}) => page({ views: [view(px)], ...more });
  test.each([
    [wide(500), [wide(0)], 'failed'],
    [wide(1), [wide(0)], 'passed'],
    [wide(40), [wide(40)], 'passed'],
    [wide(500), [wide(40)], 'failed'],
    [wide(40), [wide(0), wide(40, { name: '/other' })], 'failed'],
    [wide(40, { name: '/new' }), [wide(40), wide(0, { name: '/new', ...stop(0) })], 'passed'],
    [wide(40, { name: '/new' }), [page({ name: '/new', ...stop(0), views: [view(90, 'pre')] })], 'failed'],
  ])('case %#', (now, before, state) => {
    expect(judge(seen(now), seen(...before)).report.state).toBe(state);
  });

  test('that the issue asks for is only pointed out', () => {
    const { report, remarks } = judge(seen(wide(500)), seen(wide(0)), { mayScroll: true });
    expect([report.state, remarks]).toEqual(['passed', [expect.stringContaining('500 px in the phone viewport')]]);
  });

  test.each([
    [['The timeline scrolls sideways on a phone'], '', true],
    [[], 'The board is wide. The page may scroll\nhorizontally.', true],
    [[], '页面可以横向滚动。', true],
    [['No horizontal scrolling on a phone'], '', false],
    [["The page doesn't scroll sideways"], '', false],
    [['手机上不出现横向滚动'], '', false],
    [['It fits a phone'], 'Today the page scrolls sideways. It should fit.', false],
    [['The timeline scrolls sideways and does not wrap'], '', true],
    [[], 'Sideways scrolling is fine here.', true],
    [[], 'On the old site users need to scroll sideways to reach the button.', false],
    [['Horizontal scrolling is forbidden', 'Zero horizontal scroll at 390 px'], '', false],
    [['The page should fit the screen rather than scroll sideways'], '', false],
    [['The table should scroll horizontally inside its card', 'Nothing scrolls sideways'], '', false],
    [[], 'We must get rid of the horizontal scrollbar.', false],
    [[], 'Users should not have to\nscroll horizontally.', false],
  ])('is asked for by %j and %j: %s', (criteria, prose, isAsked) => {
    expect(asksForScrolling(criteria, [prose])).toBe(isAsked);
  });
});

test('new controls are a doubt until a flow uses one of them', () => {
  const [base, controls] = [seen(page({ controls: ['button "Add"'] })), ['button "Add"', 'button "Clear"']];
  const doubted = (used) => judge(seen(page({ controls }), flow({ controls: used })), base).suspicions;
  expect(doubted(['button "Add"'])).toMatchObject([{ kind: 'untried', subject: 'button "Clear"' }]);
  expect(doubted(controls)).toEqual([]);
  const revealed = judge(seen(flow({ controlsAtEnd: controls })), seen(flow({ controlsAtEnd: ['button "Add"'] })));
  expect(revealed.suspicions).toMatchObject([{ kind: 'untried', subject: 'button "Clear"' }]);
});

test('only console errors that the base lacks are pointed out', () => {
  const { remarks } = judge(
    { ...seen(page()), logged: ['page /: old', 'page /: new'] },
    { ...seen(page()), logged: ['page /: old'] },
  );
  expect(remarks).toEqual(["An error in the browser's console, on page /: new"]);
});

test('deleting test.html is a doubt, unless it is moved', () => {
  const [paths, deleted] = [['test.html', 'public/test.html'], { path: 'test.html', before: 'a', after: null }];
  expect(deletedTestPages(paths, [deleted])).toMatchObject([{ path: 'test.html' }]);
  expect(deletedTestPages(paths, [deleted, { path: 'public/test.html', before: null, after: 'a' }])).toEqual([]);
});

describe("agents' flows", () => {
  const [clear, other] = [
    { name: 'clear', steps: STEPS },
    { name: 'clear', steps: [{ expect: 'List' }] },
  ];
  const known = [{ ...clear, source: 'agent' }];

  test('are read from an answer, and a bad one is kept with its problem', () => {
    const { value } = handoverAnswer.read(
      `Done.\n${JSON.stringify({ flows: { clear: STEPS, bad: [{ clik: 'x' }] } })}`,
    );
    expect(value).toMatchObject({
      note: 'Done.',
      flows: [clear, { name: 'bad', problem: expect.stringContaining('clik') }],
    });
  });

  test.each([
    ['none', undefined],
    [['the login flow'], undefined],
    [STEPS, [{ name: 'flow', steps: STEPS }]],
    [[clear], [clear]],
  ])('given as %j are %j', (flows, read) => {
    expect(handoverAnswer.read(JSON.stringify({ outcome: 'done', flows })).value.flows).toEqual(read);
  });

  test('that were played stay as dropped when replaced or removed, unless they are only extended or put back', () => {
    const dropped = { ...clear, source: 'dropped' };
    const replaced = withAnswer(known, [other], true);
    expect(replaced).toEqual([{ ...other, source: 'agent' }, dropped]);
    expect(withAnswer(known, [{ name: 'clear', steps: [] }], true)).toEqual([dropped]);
    expect(withAnswer(known, [{ name: 'clear', steps: [...STEPS, { click: 'Undo' }] }], true)).toHaveLength(1);
    expect(withAnswer(replaced, [clear], false)).toEqual(known);
    expect(withAnswer(known, [], true)).toEqual(known);
  });

  test("never take the place of the owner's", () => {
    const played = flowsToPlay({ clear: STEPS }, [], [...known, { ...other, source: 'agent' }]);
    expect(played).toEqual([
      { ...clear, source: 'config' },
      { ...other, name: 'clear (2)', source: 'agent' },
    ]);
  });
});

describe('a criterion that a review calls met', () => {
  const screenshots = [{ name: 'page /', viewport: 'phone', path: '/a/1-page-phone.png' }];
  function isMet(said, { result = 'proof', isVisible = true, isVisual = false } = {}) {
    const ui = { state: 'passed', screenshots, isVisible, flows: [{ name: 'clear the list', result }] };
    const [gate, criteria] = [{ ...BLANK_REPORT, ui }, [{ id: 1, text: 'Clear empties the list' }]];
    const format = reviewAnswer(isVisual ? [] : criteria, gate, [], isVisual ? criteria : []);
    const { value } = format.read(JSON.stringify({ criteria: [{ id: 1, met: true, ...said }], findings: [] }));
    const {
      criteria: [{ met }],
      findings,
    } = withUnseen(value, gate);
    expect(findings).toHaveLength(met ? 0 : 1);
    return met;
  }

  test.each([
    [{ screen: true, seen: 'Clear the list' }, {}, true],
    [{ screen: true, seen: ['1-page-phone.png'] }, {}, true],
    [{ screen: true, evidence: 'see the flow "clear the list"' }, {}, true],
    [{ screen: false }, { result: 'passed' }, true],
    [{}, {}, true],
    [{}, { result: 'passed', isVisible: false }, true],
    [{}, { result: 'passed' }, false],
    [{ screen: true, evidence: 'src/App.jsx:4' }, {}, false],
    [{ screen: true, seen: 'page /settings' }, {}, false],
    [{ screen: true, seen: '', evidence: 'a button to clear the list is there' }, {}, false],
    [{ seen: 'made-up.png' }, {}, false],
    [{ screen: true, seen: 'clear the list' }, { result: 'known failure' }, false],
    [{ screen: false }, { isVisual: true }, false],
  ])('with %j, given %j, is met: %s', (said, given, met) => {
    expect(isMet(said, given)).toBe(met);
  });
});

test('a check notes old scrolling by 20 px beside new scrolling by 120 px', () => {
  const old = page({ views: [view(20, 'header')] });
  const head = seen(old, page({ name: '/cart', views: [view(120, 'table')] }));
  const { run } = judge(head, seen(old));
  expect(excusedScrolling(head, run.output)).toEqual([expect.stringContaining('by 20 px')]);
});
