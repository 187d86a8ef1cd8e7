// Habits of real apps and their libraries, each cut down to a few lines.
import { expect, test } from 'vitest';
import { compare } from '../../../src/domain/ui/faults.js';
import { runWith, serverOf } from './run.js';

const SERVED = { start: 'node server.cjs', viewports: ['600x400'] };
const stops = ({ checks }) => Object.fromEntries(checks.flatMap(({ name, stop }) => (stop ? [[name, stop.why]] : [])));

const BOARD = `<!doctype html><output></output>
<script>const say = (text) => { document.querySelector('output').append(text + '; ') }</script>
<nav><a href="#" onclick="say('link')">Login</a></nav>
<form onsubmit="say('form'); return false"><input aria-label="User"><input type="submit" value="login"></form>
<div role="button" aria-disabled="true" aria-roledescription="sortable">
  <b onclick="say('title')">Milk</b>
  <button onclick="say('menu'); setTimeout(() => { save.disabled = false }, 300)">Menu</button>
  <button id="save" disabled onclick="say('saved')">Save</button>
  <input aria-label="Note" oninput="say(value)">
  <select aria-label="Size" onchange="say(value)"><option>S<option>L</select>
  <label><input type="checkbox" style="position: absolute; z-index: -1" onchange="say('done')">Done</label>
  <button aria-disabled="true" onclick="say('paid')">Pay</button>
</div>`;

test.concurrent('an app that allows only 127.0.0.1 is used there, with its sortable rows and its login form', async () => {
  const server = serverOf(`if (!request.headers.host.startsWith('127.0.0.1:')) return send('Bad host', 400);
    send(${JSON.stringify(BOARD)});`);
  const { look } = await runWith({ 'server.cjs': server }, { ...SERVED, wait: '4s' });
  const found = await look({
    cased: [{ click: 'Menu' }, { expect: 'Menu;' }],
    used: [
      ...[{ click: 'Login' }, { type: 'Bo', into: 'User' }, { click: 'Login' }],
      ...[{ click: 'Milk' }, { click: 'Menu', in: 'Milk' }, { click: 'Save' }],
      ...[{ type: 'cold', into: 'Note' }, { select: 'L', from: 'Size' }, { check: 'Done' }],
      ...[{ expect: 'link; form; title; menu; saved; cold; L; done;' }, { click: 'Pay' }],
    ],
  });
  expect(stops(found)).toEqual({
    cased: expect.stringContaining('"Menu;" was not found within 4s. The page showed it in another case.'),
    used: expect.stringMatching(/^Step 11 \(click: Pay\): it is disabled\.\n.*button "Menu", /),
  });
});

test.concurrent('code that a dev server is still compiling is waited for, and a page that never loads says why', async () => {
  const server = serverOf(`if (request.headers.host.startsWith('127.0.0.1:')) return send('Bad host', 400);
    if (url === '/') return send('<script>new SharedWorker("/shared.js"); onload = () => import("/route.js")</script>');
    if (url === '/shared.js') return send('', 200, { 'content-type': 'text/javascript' });
    if (url === '/stuck') return send('<script src="/never.js"></script>');
    const route = 'document.body.innerHTML = "<button>Compiled</button>"';
    if (url === '/route.js') setTimeout(() => send(route, 200, { 'content-type': 'text/javascript' }), 5000);`);
  const { look } = await runWith({ 'server.cjs': server }, { ...SERVED, pages: ['/', '/stuck'], wait: '6s' });
  const found = await look();
  expect(found.of['/'].controls).toEqual(['button "Compiled"']);
  expect(found.of['/stuck'].errors).toEqual([]);
  expect(stops(found)).toEqual({
    '/stuck': '/stuck did not load within 6s. It was waiting for /never.js. If the app is only slow, raise ui.wait.',
  });
});

test.concurrent('a flow is played at phone size in an app that throws on every page', async () => {
  const page = `<script>document.write('<p style="width: ' + (innerWidth < 500 ? 900 : 9) + 'px">Hi</p>'); throw 'Offline'</script>`;
  const { look } = await runWith({ 'index.html': `<!doctype html>${page}` });
  const { of } = await look({ greeted: [{ expect: 'Hi' }] });
  expect(of.greeted.errors).toEqual([expect.stringMatching(/Offline\n +on the page \/$/)]);
  expect(of.greeted.views.map(({ overflow }) => overflow?.px)).toEqual([undefined, 518]);
});

test.concurrent('old scrolling on a page that a new flow only passes through is not blamed on the change', async () => {
  const lookAt = async (home) => {
    const form = '<!doctype html><p style="width: 500px"><a href="/">Save</a>';
    const { look } = await runWith({ 'index.html': home, 'add.html': form }, { static: '.', wait: '3s' });
    return look({ hide: [{ go: '/add.html' }, { click: 'Save' }, { click: 'Hide' }] });
  };
  const [base, head] = await Promise.all(['<p>Tasks', '<button>Hide</button>'].map(lookAt));
  expect([base.of.hide.stop.step, head.of.hide.views[1].overflow.px]).toEqual([3, 118]);
  expect(compare(head.of.hide, { onBase: base.checks, onHead: head.checks }, true).scrolling).toEqual([]);
});
