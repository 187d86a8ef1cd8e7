import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { executedFiles } from '../../../src/domain/shell/executed.js';
import { strictScript } from '../../../src/domain/shell/strict.js';

const chatty = (code) =>
  `node -e "for (let i = 0; i < 5e4; i++) console.log(i); setTimeout(() => process.exitCode = ${code})"`;

test.each([
  ['(exit 3) | tail -n 40', 3, ''],
  ['cd / && false 2>&1 | tail | cat', 1, ''],
  ['false\necho on', 1, 'on\n'],
  ['false && true\ntrue', 1, ''],
  ['! true; true', 1, ''],
  ['false; exit 0', 1, ''],
  ['(false; true)', 1, ''],
  ['check() { false; true; }; check', 1, ''],
  ['for n in 1 2; do test $n = 2; done | tail', 1, ''],
  ['trap "echo bye" EXIT; false; true', 1, 'bye\n'],
  ['cat <<END | tr a b\na\nEND\nfalse # why', 1, 'b\n'],
  [`${chatty(2)} | head -n 1`, 2, '0\n'],
  ['yes | head -n 1 && exit 4', 4, 'y\n'],
  [`${chatty(0)} | head -n 1`, 0, '0\n'],
  [`${chatty(0)} | grep -q 7`, 0, ''],
  ['x=$(yes | head -n 1); echo $x', 0, 'y\n'],
  ['false | tail || true\nif false; then :; fi', 0, ''],
  ['sleep 5 &\nkill $!', 0, ''],
  ['set -eu; echo "a\\nb" | tail -n 1', 0, 'b\n'],
])('%j exits with %i', (command, status, stdout) => {
  expect(spawnSync('bash', ['-c', strictScript(command)], { encoding: 'utf8' })).toMatchObject({ status, stdout });
});

test('a command with one verdict is left to the plain shell', () => {
  for (const command of ['npm test', 'a && b || c', 'echo "a | b; c"\n']) expect(strictScript(command)).toBeNull();
});

test.each([
  ['./check.sh src/a.js', ['check.sh']],
  ['A=1 npx tsx -r hook.js "my dir/run.ts" x.json | tail', ['my dir/run.ts']],
  ['if true; then sh ci/a.sh; fi # sh b.sh', ['ci/a.sh']],
  ['node --check a.js && python -m pytest t.py && eslint b.js', []],
])('%s executes %j', (script, files) => expect(executedFiles(script)).toEqual(files));
