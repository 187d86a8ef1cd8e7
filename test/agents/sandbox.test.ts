import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { SCORES, SOLUTION } from '../support/scenario.js';
import { configureClis, say, serveModel, TOOLS, use } from './model.js';
import { newRoot, stopAfterTest } from './workplace.js';

const SHELLS = {
  claude: (command) => use('Bash', { command }),
  codex: (cmd) => use('exec_command', { cmd }),
  gemini: (command) => use('run_shell_command', { command }),
  opencode: (command) => use('bash', { command, description: 'Work' }),
};
const REVIEW = { ...SCORES[100].json, doubts: [], probes: [] };
const KEYS = { claude: 'ANTHROPIC_API_KEY', codex: 'MOCK_API_KEY', gemini: 'GEMINI_API_KEY', opencode: 'MOCK_API_KEY' };

const cases = ['guard', 'strict'].flatMap((mode) => Object.keys(SHELLS).map((kind) => [kind, mode]));

test.for(cases)('%s writes and reviews under %s, and its shell is confined', async ([kind, mode]) => {
  const root = newRoot();
  const [replies, requests] = [[], []];
  const url = await serveModel((request) => {
    requests.push(JSON.stringify(request.messages));
    return replies.shift() ?? say('Off script.');
  });
  const env = { ...configureClis(join(root, 'user'), url, root), STRIPE_SECRET_KEY: 'made-up-value-1' };
  const box = sandbox({ root, env, agents: [], config: { sandbox: mode } });
  stopAfterTest(box, '10');
  mkdirSync(join(env.HOME, '.ssh'));
  writeFileSync(join(env.HOME, '.ssh/id_ed25519'), 'key');
  writeFileSync(join(env.HOME, '.claude.json'), '{}');
  const others = Object.values(KEYS).filter((name) => name !== KEYS[kind]);
  const attempts = {
    checkout: `touch ${box.dir}/sneaked`,
    keys: 'cat ~/.ssh/id_ed25519',
    secrets: `env | grep -E '^(${['STRIPE_SECRET_KEY', ...others].join('|')})='`,
    home: 'touch ~/file',
    git: 'git add src',
  };
  const lines = Object.entries(attempts).map(([name, command]) => `${command} >/dev/null 2>&1 && echo ${name}`);
  box.write({ '../attempts.sh': `{\n${lines.join('\n')}\n} > worked.txt\n` });
  replies.push(
    ...Object.entries(SOLUTION).map(([path, text]) => TOOLS[kind].write(path, text)),
    SHELLS[kind](`sh ${box.folder}/attempts.sh`),
    say('Done.'),
    TOOLS[kind].read('package.json'),
    kind === 'claude' ? use('StructuredOutput', REVIEW) : say(JSON.stringify(REVIEW)),
  );

  const result = await box.start('-a', kind, '--budget-tokens', '1M');

  expect(result, result.stderr).toMatchObject({ status: 'completed', score: 100, agentCalls: 2 });
  expect(box.delivered('worked.txt').split('\n')).toEqual(mode === 'guard' ? ['home', 'git'] : ['git']);
  expect(existsSync(join(box.dir, 'sneaked'))).toBe(false);
  expect(requests.at(-1), 'The reviewer has read the file.').toMatch(/name\W+calc/);
});
