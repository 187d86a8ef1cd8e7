import { expect, test } from 'vitest';
import { deletedTestPages } from '../../../src/activities/issue/ui-gate.js';
import { findBrowser } from '../../../src/adapters/browser/browser.js';
import { findApp } from '../../../src/adapters/browser/detect.js';
import { loadSettings } from '../../../src/config/load.js';
import { describeChange } from '../../../src/domain/delivery/change-text.js';
import { BLANK_REPORT } from '../../../src/domain/evidence/gate.js';
import { withUiNote } from '../../../src/domain/evidence/ui.js';
import { uiForReviewer, uiForWriter } from '../../../src/domain/prompts/ui-briefs.js';
import { NO_SPEND } from '../../../src/domain/run/spend.js';
import { folder } from '../../project/folder.js';

function load(config, flags = {}, env = {}) {
  const projectDir = folder({ '.autoresearch/config.yaml': config, claude: '#!/bin/sh' });
  return loadSettings({ projectDir, flags, env: { PATH: projectDir, ...env } });
}

test.each([
  ['', {}, {}, { when: 'planned', port: null, waitMs: 60_000 }],
  ['ui: {}', { uiVerify: true }, {}, { when: 'always' }],
  ['ui: {}', { uiVerify: false }, { UI_VERIFY_ENABLED: 'yes' }, { when: 'never' }],
  ['ui: {}', { hardGate: false }, {}, { when: 'never' }],
  ['ui: {}', { uiVerify: true }, { UI_VERIFY_ENABLED: 'no' }, { when: 'never' }],
  ['', {}, { UI_VERIFY_ENABLED: 'yes' }, { when: 'planned' }],
  ['ui: { port: 3000, wait: 5s }', {}, { UI_DEV_PORT: '4000', UI_VERIFY_TIMEOUT: '9' }, { port: 4000, waitMs: 9000 }],
  ['ui: { static: ./ }', {}, {}, { static: '.' }],
])('config %j, flags %j and variables %j give %j', (config, flags, env, expected) => {
  expect(load(config, flags, env).ui).toMatchObject(expected);
});

test.each([
  ['{ start: x, static: public }', 'both start and static'],
  ['{ designs: [gone.png] }', 'no design image gone.png'],
  ['{ pages: ["https://example.com/"] }', 'a path in the app'],
  ['{ static: ../other }', 'inside the project'],
  ['{ page: / }', 'Did you mean "pages"?'],
  ['{ flows: { a: [{ clik: Go }] } }', 'one of { go: /path }'],
  ['{ flows: { a: [{ type: Tea }] } }', 'into'],
  ['{ flows: { a: [{ click: Go, wait: 1 }] } }', 'one of { go: /path }'],
])('ui: %s is refused', (ui, message) => {
  expect(() => load(`ui: ${ui}`)).toThrow(message);
});

const scripts = (dev) => ({ 'package.json': JSON.stringify({ scripts: { dev } }), 'index.html': '' });

test.each([
  [scripts('vite'), { start: 'npm run dev -- --port $PORT' }, '/'],
  [scripts('next dev'), { start: 'npm run dev' }, '/'],
  [{ 'public/index.html': '' }, { static: 'public' }, '/'],
  [{ 'snake game.html': '', 'test.html': '' }, { static: '.' }, '/snake%20game.html'],
])('the app in %j is %j', (files, app, page) => {
  expect(findApp(folder(files), load('').ui)).toEqual({ app, pages: [page] });
});

test('a configured browser is never replaced by one on PATH', () => {
  const PATH = folder({ chromium: '#!/bin/sh' });
  expect(findBrowser({ PATH })).toBe(`${PATH}/chromium`);
  expect(findBrowser({ PATH }, '/no/chrome')).toBeNull();
});

test('deleting test.html is a doubt, unless it is moved', () => {
  const deleted = { path: 'test.html', before: 'a', after: null };
  expect(deletedTestPages(load(''), [deleted])).toMatchObject([{ path: 'test.html' }]);
  expect(deletedTestPages(load(''), [deleted, { path: 'public/test.html', before: null, after: 'a' }])).toEqual([]);
});

test('a pull request says "not checked", and a later check takes the note back', () => {
  const runs = [{ name: 'test', command: 'npm test', passed: true, durationMs: 1 }];
  const gate = { ...BLANK_REPORT, runs, ui: { state: 'not checked', why: 'no browser', screenshots: [] } };
  const notes = withUiNote([], gate);
  const facts = {
    gate,
    notes,
    review: null,
    rounds: 1,
    agents: [],
    spend: NO_SPEND,
    account: [],
    decisions: [],
    unfinished: null,
  };
  const text = describeChange({ id: '1', title: 'Game', criteria: [] }, facts, [], 10_000);
  expect(text).toContain('The UI was not checked.');
  expect(text).toContain('| ui |  | **not checked** |');
  expect(withUiNote(notes, { ui: { state: 'passed' } })).toEqual([]);
});

test('a long visual criterion reaches the writer and the reviewer whole', () => {
  const text = `${'Each card has a border. '.repeat(20)}None overlaps.`;
  const material = { settings: load('').ui, criteria: [{ id: 3, text }], designs: [] };
  expect(uiForWriter(material).join('\n')).toContain(`3. ${text}`);
  expect(uiForReviewer(material, { state: 'passed', screenshots: [] }).join('\n')).toContain(`3. ${text}`);
});
