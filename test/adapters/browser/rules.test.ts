import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { browserFix, findBrowser } from '../../../src/adapters/browser/browser.js';
import { findApp, hasFrontEnd } from '../../../src/adapters/browser/detect.js';
import { claimPort } from '../../../src/adapters/browser/port.js';
import { secretsInStored } from '../../../src/adapters/browser/secrets.js';
import { fileToUpload, MissingFile } from '../../../src/adapters/browser/uploads.js';
import { loadSettings } from '../../../src/config/load.js';
import { describeChange } from '../../../src/domain/delivery/change-text.js';
import { BLANK_REPORT } from '../../../src/domain/evidence/gate.js';
import { uiForReviewer, uiForWriter } from '../../../src/domain/prompts/ui-briefs.js';
import { NO_SPEND } from '../../../src/domain/run/spend.js';
import { folder } from '../../project/folder.js';

function load(config, flags = {}, env = {}) {
  const projectDir = folder({ '.autoresearch/config.yaml': config, claude: '#!/bin/sh' });
  return loadSettings({ projectDir, flags, env: { PATH: projectDir, ...env } });
}

test.each([
  ['', {}, {}, { when: 'detected', port: null, waitMs: 60_000 }],
  ['ui: {}', { uiVerify: true }, {}, { when: 'always' }],
  ['ui: {}', { uiVerify: false }, { UI_VERIFY_ENABLED: 'yes' }, { when: 'never' }],
  ['ui: {}', { hardGate: false }, {}, { when: 'never' }],
  ['ui: {}', { uiVerify: true }, { UI_VERIFY_ENABLED: 'no' }, { when: 'never' }],
  ['', {}, { UI_VERIFY_ENABLED: 'yes' }, { when: 'detected' }],
  ['ui: { port: 3000, wait: 5s }', {}, { UI_DEV_PORT: '4000', UI_VERIFY_TIMEOUT: '9' }, { port: 4000, waitMs: 9000 }],
  ['ui: { static: ./ }', {}, {}, { static: '.' }],
  [
    '',
    {},
    {},
    {
      viewports: [
        { name: 'desktop', width: 1280 },
        { name: 'phone', width: 390 },
      ],
      dark: false,
      reach: [],
    },
  ],
  [
    'ui: { viewports: [Tablet, 1440x900, tablet] }',
    {},
    {},
    { viewports: [{ name: 'tablet' }, { width: 1440, height: 900 }] },
  ],
  [
    'ui: { login: ./auth/state.json, reach: CDN.example.com }',
    {},
    {},
    { login: 'auth/state.json', reach: ['cdn.example.com'] },
  ],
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
  ['{ flows: { a: [{ go: /, in: Menu }] } }', 'no key "in" beside "go"'],
  ['{ viewports: [watch] }', 'desktop, phone, tablet or a size'],
  ['{ viewports: [] }', '1 to 6 viewports'],
  ['{ reach: ["https://example.com/"] }', 'no scheme or path'],
  ['{ reach: ["*"] }', 'no scheme or path'],
  ['{ login: ../state.json }', 'inside the project'],
  ['{ login: [{ go: /in }, { clik: Go }] }', 'for step 2 one of { go: /path }'],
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

test('a snap is taken only where there is no other browser', () => {
  const snap = { 'chromium-browser': '#!/bin/sh\nexec /snap/bin/chromium "$@"' };
  expect(findBrowser({ PATH: folder(snap) })).toMatch(/chromium-browser$/);
  expect(findBrowser({ PATH: folder({ ...snap, 'google-chrome': '#!/bin/sh' }) })).toMatch(/google-chrome$/);
});

test.each([
  ['linux', 'ID=debian', '`sudo apt-get install chromium`'],
  ['linux', 'ID=pop\nID_LIKE="ubuntu debian"', 'apt-get install /tmp/google-chrome-stable_current_amd64.deb`'],
  ['linux', 'ID="rocky"\nID_LIKE="rhel centos fedora"', 'epel-release && sudo dnf install chromium`'],
  ['linux', 'VERSION_ID=3\nID=alpine', '`apk add chromium`'],
  ['linux', 'ID=manjaro\nID_LIKE=arch', '`sudo pacman -S chromium`'],
  ['darwin', '', '`brew install --cask google-chrome`'],
  ['linux', '', 'Install Chromium or Chrome'],
])('on %s with %j a browser comes from %s', (platform, release, command) => {
  expect(browserFix({ platform, arch: 'x64', release })).toContain(command);
});

test.each([
  [{ 'public/index.html': '' }, true],
  [{ 'package.json': '{ "scripts": { "dev": "next dev --turbo" } }' }, true],
  [{ 'package.json': '{ "scripts": { "start": "node next-job.js", "dev": "vitest" } }' }, false],
  [{ 'coverage.html': '' }, false],
])('whether %j is surely a front end: %s', (files, expected) => {
  expect(hasFrontEnd(folder(files))).toBe(expected);
});

test('a port that is claimed is not given again, though nothing listens on it yet', async () => {
  const first = await claimPort();
  const picks = [first];
  let next = first;
  expect(await claimPort(() => picks.pop() ?? ++next)).toBeGreaterThan(first);
});

test('only a plain file of the checkout is uploaded', () => {
  const outside = folder({ 'key.png': '' });
  const checkout = folder({ 'web/a.png': '', 'b.png': '', 'web/keys/dev.pem': '', 'web/.env': '' });
  symlinkSync(outside, join(checkout, 'web/out'));
  symlinkSync(join(outside, 'key.png'), join(checkout, 'web/link.png'));
  const file = (path) => fileToUpload({ checkout, folder: 'web', copies: ['web/keys'] }, path);
  expect(['./a.png', 'b.png'].map(file)).toEqual([join(checkout, 'web/a.png'), join(checkout, 'b.png')]);
  for (const path of ['out/key.png', 'link.png', 'keys/dev.pem', '.env', '../b.png', join(outside, 'key.png'), 'web'])
    expect(() => file(path), path).toThrow('cannot be uploaded');
  for (const path of ['gone.png', 'a.png/gone.png']) expect(() => file(path)).toThrow(MissingFile);
});

test.each([
  ['theme', 'dark', []],
  ['sid', 'abcdef', ['abcdef']],
  ['u', 's%3Aa1b2c3d4', ['s%3Aa1b2c3d4', 's:a1b2c3d4']],
  ['user', '{"name":"Ada Lovelace","token":"letmein","todos":["Buy some milk today"]}', ['letmein']],
])('of the stored %s=%s, %j could be secret', (name, value, expected) => {
  expect(secretsInStored(name, value)).toEqual(expected);
});

test('a draft whose UI was not checked says so', () => {
  const runs = [{ name: 'test', command: 'npm test', passed: true, durationMs: 1 }];
  const gate = { ...BLANK_REPORT, runs, ui: { state: 'not checked', why: 'no browser', screenshots: [] } };
  const facts = {
    gate,
    notes: [],
    review: null,
    rounds: 1,
    agents: [],
    spend: NO_SPEND,
    account: [],
    decisions: [],
    unfinished: null,
  };
  const text = describeChange({ id: '1', title: 'Game', criteria: [] }, facts, [], 10_000);
  expect(text).toContain('| ui |  | **not checked** |');
});

test('a long visual criterion reaches the writer and the reviewer whole', () => {
  const text = `${'Each card has a border. '.repeat(20)}None overlaps.`;
  const material = { settings: load('').ui, flows: [], criteria: [{ id: 3, text }], designs: [] };
  expect(uiForWriter(material).join('\n')).toContain(`3. ${text}`);
  expect(uiForReviewer(material, { state: 'passed', screenshots: [] }).join('\n')).toContain(`3. ${text}`);
});
