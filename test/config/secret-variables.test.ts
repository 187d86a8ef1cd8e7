import { expect, test } from 'vitest';
import { withoutSecrets } from '../../src/config/job-variables.js';
import { secretsIn } from '../../src/config/secret-variables.js';
import { withLogin } from '../support/secrets.js';

const isKept = (name: string, value: string) => name in withoutSecrets({ [name]: value }, () => false);

test.for([
  ['MYSQL_PWD', ''],
  ['DB_PW', ''],
  ['STRIPE_SECRETKEY', ''],
  ['APP_SALT', ''],
  ['SLACK_WEBHOOK_URL', 'https://chat.example/hooks/'],
])('%s is both withheld and masked', ([name, start]) => {
  const value = `${start}made-up-4711`;
  expect([isKept(name, value), secretsIn({ [name]: value })]).toEqual([false, ['made-up-4711']]);
});

test.for([
  ['MAX_THINKING_TOKENS', '31999', true],
  ['MAX_MCP_OUTPUT_TOKENS', '50000', true],
  ['TOKEN_LIMIT', '10000000', true],
  ['USE_AUTH', 'true', true],
  ['SKIP_AUTH', '1', true],
  ['PWD', '/a folder', true],
  ['OLDPWD', '/home/alice', true],
  ['MAX_TOKEN', 'made-up-4711', false],
  ['API_TOKEN', '123456', false],
  ['DB_PASSWORD', '1', false],
  ['CARD_PIN', '4711', false],
] as const)('an agent keeps %s=%s: %s', ([name, value, expected]) => {
  expect(isKept(name, value)).toBe(expected);
});

test.for([
  ['madeup-user-token:x-oauth-basic', 'https', ['madeup-user-token']],
  ['s3cr3tT0k3n', 'https', ['s3cr3tT0k3n']],
  ['madeuptokenabc:', 'http', ['madeuptokenabc']],
  ['deploy-bot:made-up-4711', 'https', ['made-up-4711']],
  ['x-access-token', 'https', []],
  ['Acme-Corp', 'https', []],
  ['deploy-bot', 'ssh', []],
] as const)('the login %s over %s holds %j', ([login, scheme, expected]) => {
  expect(secretsIn({ REMOTE: withLogin(login, `${scheme}://git.example/acme-corp/repo`) })).toEqual(expected);
});
