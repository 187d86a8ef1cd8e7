import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapterOf, findCommand } from '../../../src/adapters/agents/registry.js';
import { folderWith } from '../../adapters/platforms/local/project.js';
import { sandbox } from '../../support/sandbox.js';
import { SCORES } from '../../support/scenario.js';

test("DeepSeek's two commands work as two agents, and a variant gets its own model and environment", async () => {
  const box = sandbox({ agents: [] });
  const bin = join(box.folder, 'bin');
  const install = (name, body) => writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  mkdirSync(bin);
  install(
    'deepseek-tui',
    `cat $(echo "$3" | grep -o '/[^ ]*prompt.md') > seen.txt; echo "$1 $DEEPSEEK_MODEL $API_KEY" > ${bin}/old; echo "key $API_KEY"`,
  );
  const answer = JSON.stringify(SCORES[100].json);
  const halves = [answer.slice(0, 20), answer.slice(20)].map((content) => ({ type: 'content', content }));
  const stream = [
    { type: 'content', content: '{"findings":' },
    { type: 'tool_use', name: 'read_file', input: {} },
    ...halves,
    { type: 'metadata', meta: { input_tokens: 7, output_tokens: 3 } },
    { type: 'done' },
  ];
  install(
    'codewhale',
    `echo "$@" > ${bin}/new\ncat <<'END'\n${stream.map((event) => JSON.stringify(event)).join('\n')}\nEND`,
  );
  box.configure({
    customAgents: {
      old: { extends: 'deepseek', command: ['deepseek-tui'], model: 'small', env: { API_KEY: '${MINE}' } },
    },
  });
  const start = (env) =>
    box.cli(['start', '10', '-a', 'old,deepseek', '--json'], {
      PATH: `${bin}:${box.env.PATH}`,
      AGENT_MODEL: 'large',
      ...env,
    });

  expect(await start({})).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('MINE is not set') });
  expect(JSON.parse((await start({ MINE: 'my-own-key-123' })).stdout)).toMatchObject({
    status: 'completed',
    tokens: 10,
  });
  expect(box.delivered('seen.txt')).toContain('The calculator needs a sub function.');
  expect(readFileSync(join(bin, 'old'), 'utf8')).toBe('--yolo small my-own-key-123\n');
  expect(readFileSync(join(bin, 'new'), 'utf8')).toMatch(
    /^exec --auto --output-format stream-json --model large Read the file/,
  );
  expect((await box.cli(['logs', '10'])).stdout).toContain('key [redacted]');

  box.configure({ customAgents: { old: { extends: 'deepseek', env: { API_KEY: 'my-own-key-123' } } } });
  const { exitCode, stderr } = await start({});
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('a variable of your shell') });
  expect(stderr).not.toContain('my-own-key-123');
});

test('claude-mimo is found in ~/bin, though that is not on PATH', () => {
  const home = folderWith({ 'bin/claude-mimo': '' });
  const command = join(home, 'bin/claude-mimo');
  chmodSync(command, 0o755);
  expect(findCommand({ kind: 'claude-mimo', command: null }, { HOME: home })).toEqual([command]);
});

test("CodeWhale's exit 75 means try later", () => {
  const reader = adapterOf('deepseek').read({ command: ['codewhale'] });
  reader.line('{"type":"error","error":"busy"}');
  expect(reader.finish({ code: 75, stopped: null, stderrTail: '' })).toMatchObject({
    kind: 'rate-limit',
    detail: 'busy',
  });
});
