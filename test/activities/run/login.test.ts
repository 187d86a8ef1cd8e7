import { expect, test } from 'vitest';
import { secretsOfLogin } from '../../../src/activities/run/login.js';
import { folder } from '../../project/folder.js';

test("a saved login's session and tokens are secrets of the whole run, and the app's settings are not", () => {
  const [session, token] = ['abcdefgh-session', 'k3Jd9aLq2Zx8Vb1Nm4Tt'];
  const localStorage = [
    { name: 'user', value: JSON.stringify({ token }) },
    { name: 'layout', value: 'navigation-collapsed' },
  ];
  const state = {
    cookies: [{ name: 'id', value: session, domain: 'localhost', httpOnly: true }],
    origins: [{ origin: 'http://localhost:5173', localStorage }],
  };
  const dir = folder({ 'state.json': JSON.stringify(state) });
  const secretsWith = (login) => secretsOfLogin({ project: { dir }, settings: { ui: { login } } }, {});
  expect(secretsWith('state.json')).toEqual([session, token]);
  expect(secretsWith('gone.json')).toEqual([]);
});
