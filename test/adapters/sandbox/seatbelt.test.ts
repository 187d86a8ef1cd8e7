import { expect, test } from 'vitest';
import { layOut } from '../../../src/adapters/sandbox/rules.js';
import { seatbelt, seatbeltProfile } from '../../../src/adapters/sandbox/seatbelt.js';

const linesAbout = (profile, path) => profile.split('\n').filter((line) => line.includes(`"${path}"`));

test('a profile has outer paths first, since the last rule that matches holds', () => {
  const layout = layOut('write', [
    { path: '/People/me/state/runs/1/work', access: 'write' },
    { path: '/People/me/state', access: 'none' },
    { path: '/People/me/state/runs/1', access: 'read' },
    { path: '/People/me/elsewhere', access: 'write' },
  ]);
  const socket = (verdict, path) => `(${verdict} network-outbound (remote unix-socket (subpath "${path}")))`;
  expect(seatbeltProfile(layout).split('\n')).toEqual([
    '(version 1)',
    '(allow default)',
    '(deny process-info* mach-priv-task-port)',
    '(allow process-info* mach-priv-task-port (target same-sandbox))',
    '(deny file-read-data (subpath "/People/me/state"))',
    '(deny file-write* (subpath "/People/me/state"))',
    socket('deny', '/People/me/state'),
    '(allow file-read-data (subpath "/People/me/state/runs/1"))',
    '(deny file-write* (subpath "/People/me/state/runs/1"))',
    socket('allow', '/People/me/state/runs/1'),
    '(allow file-read-data (subpath "/People/me/state/runs/1/work"))',
    '(allow file-write* (subpath "/People/me/state/runs/1/work"))',
    socket('allow', '/People/me/state/runs/1/work'),
    '(allow file-read-data (literal "/People/me/state/runs"))',
    '(allow file-read-data (literal "/People/me/state"))',
    '(deny file-write-unlink (literal "/People/me/state"))',
    '(deny file-write-unlink (literal "/People/me"))',
    '(deny file-write-unlink (literal "/People"))',
  ]);
});

test('a strict profile denies every write before it allows some', () => {
  const profile = seatbeltProfile(layOut('read', [{ path: '/People/me/.cache', access: 'write' }]));
  expect(profile).toMatch(/\(deny file-write\*\)\n.*\(allow file-write\* \(subpath "\/People\/me\/\.cache"\)\)/s);
  expect(linesAbout(profile, '/People/me')).toEqual([]);
});

test('a path cannot add a rule of its own', () => {
  const path = '/People/a")) (allow default) ;\\';
  const { wrapper } = seatbelt('/usr/bin/sandbox-exec', layOut('write', [{ path, access: 'read' }]), '/', {});
  expect(wrapper.argv.slice(0, 2)).toEqual(['/usr/bin/sandbox-exec', '-p']);
  expect(wrapper.argv[2]).toContain('(deny file-write* (subpath "/People/a\\")) (allow default) ;\\\\"))');
});
