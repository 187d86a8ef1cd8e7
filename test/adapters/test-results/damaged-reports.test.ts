import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { readResults } from '../../../src/adapters/test-results/index.js';
import { project } from './gate.js';

const read = (dir: string) => readResults({ dir, checkout: project({}) }, { from: 0, to: 0 });
const goEvent = (Action: string, Test: string) => JSON.stringify({ Action, Package: 'ex', Test });

it.each([
  ['1.jsonl', '{"id":1,"names":["a"],"status":"passed"}\nnull\n{"id":2,"names":["b"],"sta', ['a passed']],
  ['1.go', `/\n${goEvent('run', 'TestA')}\n${goEvent('pass', 'TestA').slice(0, -4)}`, ['TestA failed']],
  [
    '1.cargo',
    '/\n  Running tests/a.rs (a-0123456789abcdef)\nrunning 2 tests\ntest a ... ok\ntes',
    ['a passed', 'null failed'],
  ],
])('keeps what is whole in a cut %s', (name, text, expected) => {
  expect(read(project({ [name]: text }))?.map(({ title, status }) => `${title} ${status}`)).toEqual(expected);
});

it("passes over a pipe or a folder in a report's place", () => {
  const dir = project({ '1.go/inner': '' });
  execFileSync('mkfifo', ['junit.xml'], { cwd: dir });
  expect(read(dir)).toBeNull();
});
