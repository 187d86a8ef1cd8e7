import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { canShowPages, obstacleToLooking } from '../../../src/activities/ui/look.js';
import { familyOf } from '../../../src/adapters/jobs/family.js';
import { closeJobs } from '../../../src/adapters/jobs/index.js';
import { jobFiles, jobMark } from '../../../src/adapters/jobs/job.js';
import { readRecord } from '../../../src/system/files.js';
import { identify, isAlive, signal } from '../../../src/system/processes.js';
import { waitUntil } from '../../../src/system/wait.js';
import { runWith, serverOf } from './run.js';

const SERVED = { start: 'node server.cjs', viewports: ['400x400'] };
const widthOf = ({ picture }) => readFileSync(picture).readUInt32BE(16);
const stops = ({ checks }) => Object.fromEntries(checks.flatMap(({ name, stop }) => (stop ? [[name, stop.why]] : [])));

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

async function listening(answer = 'here') {
  const heard = [];
  const server = createServer(({ url }, response) => {
    heard.push(url);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end(answer);
  });
  server.on('connection', () => heard.push('connection')).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return { heard, port: server.address().port };
}

const SHOP = `<!doctype html><meta charset="utf-8"><h1>Order</h1><script>document.write('Loaded at ' + innerWidth)</script><output></output>
<script>const say = (text) => { document.querySelector('output').append(text + '; ') }</script>
<form onsubmit="say('Hello, ' + who.value + ' (1)'); return false">
  <label>Name * <input id="who"></label><button>Order</button>
  <label>Size: <select onchange="say(value)"><option value="s">Small<option value="l">Large</select></label>
</form>
<div role="combobox" aria-label="Colour" onclick="colours.hidden = false">Choose</div>
<div role="listbox" id="colours" hidden><div role="option" onclick="say('teal'); colours.hidden = true">Teal</div></div>
<label><input type="checkbox" style="position: absolute; opacity: 0; z-index: -1" onchange="say('wrap ' + checked)">Gift wrap</label>
<ul>
  <li>Oat milk <button aria-label="Delete" onclick="parentNode.remove()">x</button>
  <li><input type="checkbox" onchange="say('ticked')"><b>Milk</b>
    <button aria-label="Delete" onclick="setTimeout(() => parentNode.remove(), 50)">x</button>
</ul>
<textarea aria-label="Note" oninput="textContent = value"></textarea>
<span role="tab" onmouseenter="say('tip')">Help</span>
<label>Photo <input id="photo" type="file" hidden onchange="say(files[0].name)"></label>
<button id="attach" onclick="photo.click()"><i>📎</i> Attach</button>
<button disabled>Pay</button><button onclick="setTimeout(() => say('Refused'), 400)">Send</button>
<button onclick="setTimeout(() => missing(), 400)">Clear</button>
<p style="position: relative"><button>Under</button><span id="veil" style="position: absolute; inset: 0"></span></p>`;

test.concurrent('each kind of step finds its target as a user would, and a late error is caught', async () => {
  const files = { 'index.html': SHOP, 'a.png': '', 'b.png': '', 'bare.html': '<script src="gone.js"></script>' };
  const { look } = await runWith(files, { viewports: ['800x600'], pages: ['/', '/bare.html'] });
  const found = await look({
    all: [
      ...[{ type: 'Bo', into: 'Name' }, { click: 'Order' }, { expect: 'Hello, Bo (1)' }, { expect: 'Bo', in: 'Name' }],
      ...[
        { select: 'Large', from: 'Size' },
        { select: 'Teal', from: 'Colour' },
      ],
      ...[
        { check: 'Gift wrap' },
        { check: 'Gift wrap' },
        { uncheck: 'Gift wrap' },
        { check: 'Milk' },
        { hover: 'Help' },
      ],
      ...[
        { upload: 'a.png', into: 'Photo' },
        { upload: 'b.png', into: '#attach' },
      ],
      ...[{ click: 'Delete', in: 'Milk' }, { expectNot: 'Milk' }, { expect: 'Delete', in: 'Oat milk' }],
      { expect: 'l; teal; wrap true; wrap false; ticked; tip; a.png; b.png;' },
    ],
    throws: [{ type: 'Unsent', into: 'Note' }, { expectNot: 'Unsent' }, { click: 'Gift wrap' }, { click: 'Clear' }],
  });
  expect(stops(found)).toEqual({});
  expect(found.of.throws.errors).toEqual([expect.stringMatching(/^Uncaught ReferenceError: missing.*\n +at \/:\d+/)]);
  expect(found.of['/bare.html'].errors).toEqual(['/gone.js did not load: HTTP 404']);
  const used = ['textbox "Name *"', 'button "Order"', 'combobox "Size:"', 'button "📎 Attach"', 'button "Delete"'];
  for (const name of ['/', 'all']) expect(found.of[name].controls).toEqual(expect.arrayContaining(used));
  expect(found.of.throws.controls).toEqual(['textbox "Note"', 'checkbox "Gift wrap"', 'button "Clear"']);
  expect(found.of.all.controls).not.toContain('button "Pay"');
});

test.concurrent('a step that fails gives its cause, and what the page offers', async () => {
  const { look } = await runWith({ 'index.html': SHOP }, { viewports: ['400x400'], wait: '4s' });
  const flows = {
    late: [{ click: 'Send' }, { expectNot: 'Refused' }],
    covered: [{ click: 'Under' }],
    disabled: [{ click: 'Pay' }],
    several: [{ hover: 'Delete' }],
    lacking: [{ upload: 'c.png', into: 'Attach' }],
    lost: [{ viewport: '500x400' }, { expect: 'Loaded at 500' }, { go: '/nowhere' }],
    unread: [{ clik: 'Pay' }],
  };
  const found = await look(flows);
  expect(stops(found)).toEqual({
    late: expect.stringContaining('Step 2 (expectNot: Refused): "Refused" is still visible'),
    covered: expect.stringContaining('Step 1 (click: Under): it is covered by <span id="veil">.'),
    disabled: expect.stringMatching(
      /it is disabled\.\nThe page \/ shows: heading "Order", .*button "Pay" \(disabled\)/,
    ),
    several: expect.stringContaining('"Delete" is ambiguous: 2 elements match'),
    lacking: expect.stringContaining('there is no file c.png'),
    lost: expect.stringContaining('Step 3 (go: /nowhere): /nowhere answered with HTTP 404.'),
    unread: expect.stringContaining('no key "clik"'),
  });
  expect([found.of.lacking.stop.lacksFile, found.of.lost.stop.lacksFile]).toEqual([true, undefined]);
});

const WIDE = `<!doctype html><style>
  @media (max-width: 500px) { #menu { display: none } }
  @media (prefers-color-scheme: dark) { body { background: black } }
  @keyframes turn { to { rotate: 360deg } }
</style>
<div style="overflow-x: auto"><p style="width: 3000px">A table</p></div>
<p style="width: 20px; animation: turn 1s infinite">Wait</p>
<button onclick="wide.hidden = false">Add</button><button id="menu" onclick="wide.hidden = false">Menu</button>
<p><button id="wide" hidden style="width: 900px" onclick="hidden = true">Clear</button></p>`;

test.concurrent('sideways scrolling is found in each viewport, even where it is gone at the end of the flow', async () => {
  const { look } = await runWith({ 'index.html': WIDE });
  const { of, ...found } = await look({ gone: [{ click: 'Add' }, { click: 'Clear' }], menu: [{ click: 'Menu' }] });
  const tooWide = { px: 518, element: 'button#wide "Clear"' };
  expect(stops(found)).toEqual({});
  expect(of['/'].views).toMatchObject(['desktop', 'phone'].map((viewport) => ({ viewport, overflow: null })));
  for (const { views } of [of.gone, of.menu]) expect(views.map(({ overflow }) => overflow)).toEqual([null, tooWide]);
  expect([...of.gone.views, of.menu.views[1]].map(widthOf)).toEqual([1280, 390, 908]);
});

test.concurrent('dark mode has views of its own, a flow may change its size, and the same sight gives the same bytes', async () => {
  const clipped = '<!doctype html><body style="overflow-x: hidden"><p style="width: 3000px">Cut off';
  const ui = { viewports: ['600x400'], dark: true, pages: ['/', '/index.html', '/clipped.html'] };
  const { look } = await runWith({ 'index.html': WIDE, 'clipped.html': clipped }, ui);
  const { of } = await look({ small: [{ expect: 'Menu' }, { viewport: 'phone' }, { expectNot: 'Menu' }] });
  const [[light, dark], [again]] = ['/', '/index.html'].map((name) =>
    of[name].views.map(({ picture }) => readFileSync(picture)),
  );
  expect([light.equals(again), light.equals(dark)]).toEqual([true, false]);
  expect(of['/clipped.html'].views.map(({ overflow }) => overflow)).toEqual([null, null]);
  expect(of.small.stop).toBeNull();
  expect(of.small.views.map((view) => [view.viewport, widthOf(view)])).toEqual([
    ['600x400', 600],
    ['600x400 dark', 600],
    ['phone', 390],
  ]);
});

test.concurrent('the browser reaches the app and the hosts in ui.reach, and nothing else', async () => {
  const [other, api] = [await listening(), await listening('from the API')];
  const out = `http://127.0.0.1:${other.port}`;
  const page = `<body><img src="${out}/img"><iframe src="http://localhost:${other.port}/frame"></iframe>
    <a href="${out}/link" target="_blank">Popup</a><form action="${out}/post" method="post"><button>Post</button></form>
    <script>
      const say = (text) => document.body.append(text + '; ');
      const socket = new Promise((end) => { new WebSocket('ws://127.0.0.1:${other.port}').onclose = end });
      const worker = new Promise((end) => { new BroadcastChannel('worker').onmessage = end });
      navigator.serviceWorker.register('/worker.js');
      Promise.allSettled([socket, worker, fetch('${out}/fetch'), fetch('/away')]).then(() => say('tried'));
      fetch('http://127.0.0.1:${api.port}').then((answer) => answer.text()).then(say);
      fetch('http://127.0.0.1:' + location.port, { mode: 'no-cors' }).then(() => say('own'));
    </script>`;
  const worker = `fetch('${out}/worker').catch(() => {}).then(() => new BroadcastChannel('worker').postMessage(1))`;
  const server = serverOf(`if (url === '/away') return send('', 302, { location: '${out}/redirect' });
    if (url === '/worker.js') return send(${JSON.stringify(worker)}, 200, { 'content-type': 'text/javascript' });
    send(${JSON.stringify(page)});`);
  const { look } = await runWith({ 'server.cjs': server }, { ...SERVED, reach: [`localhost:${api.port}`] });
  const tries = [
    { expect: 'tried' },
    { expect: 'from the API' },
    { expect: 'own' },
    { click: 'Popup' },
    { click: 'Post' },
  ];
  const found = await look({ tries, away: [{ go: '/away' }] });
  expect(other.heard).toEqual([]);
  expect(found.refused.toSorted()).toEqual([`127.0.0.1:${other.port}`, `localhost:${other.port}`]);
  expect(Object.keys(found.of)).toEqual(['/', 'tries', 'away']);
  expect(stops(found)).toEqual({
    away: expect.stringMatching(new RegExp(`kept from 127.0.0.1:${other.port}\\..*ui\\.reach`)),
  });
});

const [WORD, PIN, TOKEN] = ['open sesame', 'k3y-of-the-door', 'a1b2c3d4e5f6a7b8'];
const LOCKED = serverOf(`const query = new URL(url, 'http://app').searchParams;
  console.log(url, request.headers.cookie, process.env.E2E_PASSWORD, process.env.AUTORESEARCH_LOGIN_VALUES);
  if (query.get('word') === '${WORD}' && query.get('pin') === '${PIN}') {
    console.log('Signed in with ${TOKEN}');
    return send('', 302, { location: '/', 'set-cookie': 'sid=${TOKEN}; HttpOnly' });
  }
  if (url === '/out') return send('Bye', 200, { 'set-cookie': 'sid=; Max-Age=0' });
  const shown = url === '/other' ? '${[...TOKEN].reverse().join('')}' : '${TOKEN}';
  if (request.headers.cookie?.includes('${TOKEN}'))
    return send('<h1>Welcome</h1><p>' + shown + '</p><input aria-label="Key" value="' + shown + '">' +
      '<script>document.write(localStorage.note ?? ""); console.error("' + shown + '")</script>');
  send('<form><label>Word <input name="word"></label><label>PIN <input name="pin"></label><button>Log in</button></form>');`);
const variable = (name) => `\${${name}}`;
const LOGIN = [
  { type: variable('WORD'), into: 'Word' },
  { type: variable('E2E_PASSWORD'), into: 'PIN' },
  { click: 'Log in' },
  { expect: 'Welcome' },
];

/** All that the look gave, and all that it left in the run's folder beside the app's own files. */
function remains(folder, found) {
  const paths = readdirSync(folder.dir, { recursive: true }).filter((path) => !path.startsWith('gates'));
  const files = paths.map((path) => join(folder.dir, path)).filter((path) => statSync(path).isFile());
  return [JSON.stringify(found), ...files.map((path) => readFileSync(path, 'latin1'))].join('\n');
}

test.concurrent('a login is played with variables that only it reads, and its secrets are left nowhere', async () => {
  const variables = { WORD, E2E_PASSWORD: PIN };
  const { look, folder, context } = await runWith({ 'server.cjs': LOCKED }, { ...SERVED, login: LOGIN }, { variables });
  const found = await look({
    inside: [{ expect: 'Welcome' }, { go: '/nowhere' }, { upload: 'gone.png', into: 'Key' }],
    outside: [{ signedOut: true }, LOGIN[0], { expect: variable('WORD'), in: 'Word' }],
    leave: [{ go: '/out' }],
    after: [{ expect: 'Welcome' }],
  });
  expect(stops(found)).toEqual({
    inside: expect.stringContaining('heading "Welcome", "[redacted]", textbox "Key" = "[redacted]"'),
  });
  expect(remains(folder, found)).not.toMatch(new RegExp(`open.sesame|${PIN}|${TOKEN}`));
  expect(context.redact(`echo ${WORD}`)).toBe('echo [redacted]');
  const log = readFileSync(found.job.logFile, 'utf8');
  expect(log.match(/Signed in with \[redacted\]/g)).toHaveLength(2);
  expect(log).toContain(
    `/ sid=[redacted] ${context.request.settings.sandbox.mode === 'off' ? '[redacted]' : 'undefined'} undefined`,
  );
});

test.concurrent('a storage state is moved to the app, and pictures do not show its secrets', async () => {
  const cookie = (name, value) => ({ name, value, domain: '127.0.0.1', path: '/' });
  const state = {
    cookies: [cookie('sid', TOKEN), cookie('old', [...TOKEN].reverse().join(''))],
    origins: [{ origin: 'http://127.0.0.1:5173', localStorage: [{ name: 'note', value: 'A stored note' }] }],
  };
  const ui = { ...SERVED, login: 'auth.json', pages: ['/', '/other'] };
  const { look, folder } = await runWith({ 'server.cjs': LOCKED }, ui, { own: { 'auth.json': JSON.stringify(state) } });
  const found = await look({ stored: [{ expect: 'Welcome' }, { expect: 'A stored note' }] });
  expect(stops(found)).toEqual({});
  const [one, other] = ui.pages.map((name) => readFileSync(found.of[name].views[0].picture));
  expect(one.equals(other)).toBe(true);
  expect(remains(folder, found)).not.toContain(TOKEN);
});

test.concurrent('what keeps the browser from looking has its kind, its cause and its fix', async () => {
  const site = { 'index.html': '<h1>Hello</h1>' };
  const wrong = { variables: { WORD: 'not it', E2E_PASSWORD: PIN } };
  const cases = [
    [[{}], 'no-app', 'Set ui.start or ui.static'],
    [[site, { browser: '/no/chrome' }], 'no-machine', 'ui.browser, /no/chrome, is not a program. Install'],
    [[site, { login: LOGIN }], 'no-machine', 'needs a value in WORD and E2E_PASSWORD'],
    [[site, { login: 'auth.json' }], 'no-machine', 'auth.json, which does not exist'],
    [[site, { port: (await listening()).port }], 'no-machine', 'is in use'],
    [[site, { start: 'printf "No database"; exit 3' }], 'app-down', 'ended with 3', 'No database'],
    [
      [
        { 'server.cjs': LOCKED },
        { ...SERVED, login: [LOGIN[0], { go: '/' }, { upload: 'a.png', into: 'Log in' }] },
        wrong,
      ],
      'no-login',
      'ui.login failed. Step 3 (upload: a.png, into: Log in): there is no file',
    ],
  ];
  const looks = await Promise.all(cases.map(async ([given]) => (await runWith(...given)).look()));
  const having = (text) => expect.stringContaining(text);
  expect(looks).toMatchObject(
    cases.map(([, kind, why, output = '']) => ({ kind, why: having(why), output: having(output) })),
  );

  const runs = await Promise.all([
    runWith(site),
    runWith({}, { browser: '/usr/bin/false' }),
    runWith({}, { login: LOGIN }),
  ]);
  const obstacles = await Promise.all(runs.map(({ context }) => obstacleToLooking(context, 'try')));
  expect(obstacles).toEqual([null, having('/usr/bin/false did not start'), having('needs a value in WORD')]);
  expect(runs.map(({ context, folder }) => canShowPages(context, folder.gates))).toEqual([true, false, false]);
});

/** Its page never loads, and leaves a file that says it has been asked for. */
const STUCK = serverOf(`if (url === '/') return send('up');
  require('node:fs').writeFileSync('asked', String(process.pid));
  require('node:fs').watchFile('release', { interval: 50 }, () => require('node:fs').existsSync('release') && send('done'));`);
const supervisorOf = (job) => JSON.parse(readFileSync(jobFiles(job).claim, 'utf8'));

test.concurrent('no browser or server outlives a look, however it ends, and looks side by side have their own', async () => {
  const ends = {
    seen: ({ folder }) => writeFileSync(join(folder.gates, 'release'), ''),
    'cut-short': ({ program }) => signal(program, 'SIGKILL'),
    'The job look was killed.': ({ folder }) => signal(supervisorOf(folder.job('look')), 'SIGKILL'),
    'The run has been stopped.': ({ folder }) => closeJobs(folder.jobs),
  };
  const outcomes = Object.values(ends).map(async (end) => {
    const { look, folder } = await runWith({ 'server.cjs': STUCK }, { ...SERVED, pages: ['/stuck'] });
    const looking = look().then(
      ({ kind }) => kind,
      (error) => error.problems?.[0].cause ?? error.message,
    );
    const asked = join(folder.gates, 'asked');
    expect(await waitUntil(() => existsSync(asked) && statSync(asked).size > 0, 100_000)).toBe(true);
    const family = familyOf(`${jobMark(folder.job('look'))}.01-ui`, []);
    const commandOf = ({ pid }) => spawnSync('ps', ['-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
    const commands = family.map(commandOf);
    expect(commands.join()).toContain('--type=renderer');
    const server = identify(Number(readFileSync(asked, 'utf8')));
    await end({
      folder,
      program:
        family[commands.findIndex((command) => command.startsWith(process.execPath) && command.includes('main.js'))],
    });
    return [await looking, [server, ...family].filter(isAlive)];
  });
  expect(await Promise.all(outcomes)).toEqual(Object.keys(ends).map((outcome) => [outcome, []]));
});

test.concurrent('a look that passes timeouts.gate is cut short, and leaves nothing running', async () => {
  const config = { timeouts: { gate: '5s' } };
  const { look, folder } = await runWith({ 'server.cjs': STUCK }, { ...SERVED, pages: ['/stuck'] }, { config });
  expect(await look()).toMatchObject({ kind: 'cut-short', why: expect.stringContaining('did not end within 5s') });
  const seen = readRecord(jobFiles(folder.job('look')).family) ?? [];
  expect(familyOf(`${jobMark(folder.job('look'))}.01-ui`, seen)).toEqual([]);
});
