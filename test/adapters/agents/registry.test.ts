import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { adapterOf, findCommand } from '../../../src/adapters/agents/registry.js';

const bin = mkdtempSync(join(tmpdir(), 'agent-bin-'));
writeFileSync(join(bin, 'codex'), '', { mode: 0o755 });
writeFileSync(join(bin, 'claude'), '', { mode: 0o644 });
afterAll(() => rmSync(bin, { recursive: true }));

const agent = (kind, command = null) => ({ name: kind, kind, command, model: null });

test("finds an agent on the caller's PATH, if it is executable", () => {
  const env = { PATH: `/nowhere:${bin}` };
  expect(findCommand(agent('codex'), env)).toEqual([join(bin, 'codex')]);
  expect(findCommand(agent('claude'), env)).toBeNull();
  expect(findCommand(agent('opencode'), env)).toBeNull();
});

test("never falls back on this process's PATH", () => {
  expect(findCommand(agent('custom', ['sh']), {})).toBeNull();
});

test("an agent's own command wins, keeps its arguments, and may be relative to the project", () => {
  expect(findCommand(agent('claude', ['./codex', '-x']), {}, bin)).toEqual([join(bin, 'codex'), '-x']);
});

test('an unknown agent is refused with the known ones', () => {
  expect(() => adapterOf('constructor')).toThrow(/no agent named "constructor".*claude, codex, opencode/);
});

test.each([
  [['/bin/codewhale'], true],
  [['/bin/codewhale', '--provider', 'deepseek'], true],
  [['/bin/deepseek-tui'], false],
  [['npx', 'deepseek-tui'], false],
])('the DeepSeek command %j is asked for events: %s', (command, printsEvents) => {
  const { argv } = adapterOf('deepseek').invoke({ command, promptFile: 'prompt.md', model: null });
  expect(argv.includes('stream-json')).toBe(printsEvents);
});
