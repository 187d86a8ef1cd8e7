import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { executedFiles } from '../../../src/domain/shell/executed.js';
import { failedSteps, strictScript } from '../../../src/domain/shell/strict.js';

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
  ['! (echo bad; exit 1) | grep bad', 1, 'bad\n'],
  ['if (echo bad; exit 1) | grep -q bad; then exit 1; fi', 1, ''],
  ['(echo bad; exit 1) | grep -q bad && exit 1 || exit 0', 1, ''],
  ['if false | tail; then echo ok; else exit 1; fi', 1, ''],
  ['false | tail || exit 5', 5, ''],
  ['false | grep -v x && echo ok', 1, ''],
  ['for n in 1 2; do test $n = 2 && echo ok; done', 1, 'ok\n'],
  ['false\nexec true', 1, ''],
  ['cd / && (false; true) && echo ok', 1, ''],
  ['(false; true) || exit 6', 6, ''],
  ['trap "echo bye" EXIT\nfalse\nexit 0', 1, 'bye\n'],
  ['if true; then false && true; true; fi', 1, ''],
  ['{ false && true; true; } | cat', 1, ''],
  ['case a in a) false && true; true ;; esac', 1, ''],
  ['true\nsh -c "exit 7"; exit $?', 7, ''],
  ['true; sh -c "exit 7" || exit', 7, ''],
  ['true; exec sh -c "exit 7"', 7, ''],
  ['true\n[ -n "" ] && exit 0', 1, ''],
  ['! grep x /dev/null | grep -v y', 0, ''],
  ['[ -z "a" ] && exit 1\nfor n in 1 2; do [ $n = 1 ] && continue; echo $n; done', 0, '2\n'],
  ['{ false; true; } || true\n(false; true) || true', 0, ''],
  ['has() { grep -q x /dev/null; }\nif has; then exit 1; fi', 0, ''],
  ['while read -r line; do echo $line; done <<END\na\nEND\nexec >/dev/null\necho b', 0, 'a\n'],
  ['n=0; until [ $n = 2 ]; do n=$((n + 1)); done; test -z "$(grep x /dev/null | cat)"', 0, ''],
  [`${chatty(0)} | head -n 1`, 0, '0\n'],
  [`${chatty(0)} | grep -q 7`, 0, ''],
  ['x=$(yes | head -n 1); echo $x', 0, 'y\n'],
  ['false | tail || true\nif false; then :; fi', 0, ''],
  ['sleep 5 &\nkill $!', 0, ''],
  ['set -eu; echo "a\\nb" | tail -n 1', 0, 'b\n'],
])('%j exits with %i', (command, status, stdout) => {
  expect(spawnSync('bash', ['-c', strictScript(command)], { encoding: 'utf8' })).toMatchObject({ status, stdout });
});

test.each([
  ['false\ntrue\nfalse | cat', ['1', '3']],
  ['true; for n in 1 2; do false; done; true', ['2']],
  ['false\ntrue\nfalse || exit 1', ['1', '3']],
  ['false\ntrue\nexit 0', ['1']],
  ['set -e; true; false; false', ['3']],
  ['false | cat', []],
])('%j names the steps that failed: %j', (command, steps) => {
  expect(failedSteps(spawnSync('bash', ['-c', strictScript(command)], { encoding: 'utf8' }).stderr)).toEqual(steps);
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
