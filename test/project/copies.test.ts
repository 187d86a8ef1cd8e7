import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secretsIn } from '../../src/config/secret-variables.js';
import { redactor } from '../../src/domain/text/secrets.js';
import { copiedSecrets } from '../../src/project/copies.js';
import { keyLines, PRIVATE_FILES, pem, random, withLogin } from '../support/secrets.js';
import { folder } from './folder.js';

const secretsOf = (files) => copiedSecrets(folder(files), ['.']);

test.for(Object.keys(PRIVATE_FILES))('each value in %s is known', (path) => {
  const [text, ...values] = PRIVATE_FILES[path];
  const dir = folder({ [path]: '' });
  writeFileSync(join(dir, path), text);
  const known = copiedSecrets(dir, [path.split('/')[0]]);
  expect(values.flat().filter((value) => !known.includes(value))).toEqual([]);
});

test('ordinary values are no secrets, whatever their names', () => {
  const dotenv = `HOST=localhost
NODE_ENV=production
PORT=5432
AUTH_ENABLED=true
DB_PASSWORD=postgres
DATABASE_URL=${withLogin('postgres:postgres', 'postgres://localhost:5432/app_development')}
REGISTRY=http://localhost:4873/@scope/package
AUTH_PROVIDER=google-oauth2
TOKEN_EXPIRY=15minutes
API_KEY=your-api-key-here
JWT_SECRET=\${JWT_SECRET}
TLS_KEY=./certs/server.key
CACHE_KEY_PREFIX=shop_cache
MODEL=claude-3-5-sonnet-20241022
BUILD_SHA=${random('sha', 40)}
TENANT=3f2b8c1e-9a4d-4e7f-b6a1-0c5d2e8f7a93
`;
  const data = { type: 'service_account', key: 'settings.title', primaryKey: 'user_identifier', id: random('id') };
  expect(
    secretsOf({
      '.env': dotenv,
      'data.json': JSON.stringify(data),
      'ca.pem': pem(keyLines('public'), 'CERTIFICATE'),
      '.nvmrc': 'v20.11.1\n',
      'code.js': 'const token = await fetchToken(options);\nconst password = process.env.DB_PASSWORD;\n',
      'node_modules/a/.env': 'API_TOKEN=in-a-package-1',
      'data.bin': `\0\0API_TOKEN=${random('binary')}`,
    }),
  ).toEqual([]);
});

test.for([
  ['a.yml', 'password: >-\n  first-half-1\n  second-half-2\n', 'first-half-1', 'first-half-1 second-half-2'],
  ['a.yml', 'a:\n  password: "first-half-1\n    second-half-2"\n', 'first-half-1', 'second-half-2'],
  ['a.yml', 'token: first-half-1\n  second-half-2\n', 'first-half-1', 'second-half-2'],
  ['a.toml', 'password = """\\\n  first-half-1\\\n  second-half-2"""\n', 'first-half-1', 'second-half-2'],
  ['a.properties', 'db.password=first-half-1\\\n  second-half-2\n', 'second-half-2', 'first-half-1second-half-2'],
  ['a.yml', 'encryption:\n  key: two_words\n', 'two_words'],
  ['a.yml', 'db:\n  key: yaml-made-up-value\n', 'yaml-made-up-value'],
  ['a.json', '{"key": "made-up-json-value"}', 'made-up-json-value'],
  ['a.json', '{"credentials": {"stripe": "nested-value"}}', 'nested-value'],
  [
    'a.yml',
    'credentials:\n  a: nested-value\n  b:\n    c: deeply-nested-value\n',
    'nested-value',
    'deeply-nested-value',
  ],
  ['.env', 'DB_PASSWORD=correct-horse-battery', 'correct-horse-battery'],
  ['.env', 'DB_PASSWORD_ADMIN=correct-horse-battery', 'correct-horse-battery'],
  ['.env', 'SECRET_KEY_BASE=correct-horse\nAPI_KEY_MAPS=qzxvbnmlkjhg', 'correct-horse', 'qzxvbnmlkjhg'],
  ['.env', 'SESSION_COOKIE=made-up-4711\nAUTH_HEADER=Bearer two-words', 'made-up-4711', 'two-words'],
])('%s with %j has its secrets known', ([path, text, ...values]) => {
  expect(secretsOf({ [path]: text })).toEqual(expect.arrayContaining(values));
});

test.for([
  'CORS_CREDENTIALS=same-origin',
  'TOKEN_TABLE=refresh_tokens',
  'AUTH_GRANT_FLOW=client_credentials',
  'AUTH_USER_MODEL=accounts.User',
  'SESSION_COOKIE=connect.sid',
  'PASSWORD_RESET_TEMPLATE=reset_password.html',
  'AUTH_HEADER=x-access-token',
  'API_KEY=not-needed',
  'STRIPE_WEBHOOK_URL=https://shop.example/webhooks/stripe',
  'INIT_PWD=/home/alice/shop',
  `MONGO_URL=${withLogin('<user>:<password>', 'mongodb://cluster0.example')}`,
])('%s is a setting, in a file and in the environment', (line) => {
  expect([secretsOf({ '.env': line }), secretsIn(Object.fromEntries([line.split('=')]))]).toEqual([[], []]);
});

test.for([
  { home: { key: 'home.page.title' } },
  { columns: [{ key: 'date-of-birth' }] },
  { secrets: [{ key: 'database-main-url', value: '' }] },
  { credentials: { type: 'service_account', username: 'deploy-bot', db: { database: 'app_production' } } },
])('%j holds no secret', (data) => {
  expect(secretsOf({ 'a.json': JSON.stringify(data) })).toEqual([]);
});

test('no secret is missed for the size of its file, the number of files, or a link that loops', () => {
  const many = Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [`many/${at}.env`, `TOKEN=value-of-file-${at}`]),
  );
  // The first piece of the large file ends inside the value.
  const large = `${'#\n'.repeat(2 ** 19 - 9)}TOKEN=across-two-pieces\n${'#\n'.repeat(2 ** 19)}TOKEN=at-the-very-end`;
  const yaml = `${'a: b\n'.repeat(20_000)}db:\n  password: |\n    in-large-yaml\n  host: db.internal`;
  const dir = folder({ ...many, large, 'many/app.yml': yaml });
  symlinkSync('.', join(dir, 'many/again'));
  const known = copiedSecrets(dir, ['many', 'large']);
  const values = Array.from({ length: 300 }, (_, at) => `value-of-file-${at}`);
  expect(known.toSorted()).toEqual([...values, 'across-two-pieces', 'at-the-very-end', 'in-large-yaml'].sort());
});

test('a file is read again only once it has changed', () => {
  const [dir, read] = [folder({ '.env': 'TOKEN=the-first-value' }), new Set()];
  const again = () => copiedSecrets(dir, ['.env'], { read });
  expect([again(), again()]).toEqual([['the-first-value'], []]);
  writeFileSync(join(dir, '.env'), 'TOKEN=a-rotated-value-2');
  expect(again()).toEqual(['a-rotated-value-2']);
});

test('a variable of any name may hold a login, and a user name is no token', () => {
  const env = {
    DATABASE_URL: withLogin('app:p%40ssword-1', 'postgres://db/app'),
    INDEX: withLogin('token-as-user-4711', 'https://pypi.example/simple'),
    HEADERS: 'Authorization: Bearer in-a-header',
    GOOGLE_CREDENTIALS: JSON.stringify({ type: 'service_account', private_key: pem(keyLines('env')) }, null, 2),
    AZURE: withLogin('a-long-organisation-2024', 'https://dev.azure.com/a-long-organisation-2024/repo'),
    BITBUCKET: withLogin('alice', 'https://bitbucket.org/team/repo'),
    PWD: '/home/alice/projects/shop',
    GITHUB_SHA: random('commit', 40),
  };
  const redact = redactor(secretsIn(env));
  expect(Object.keys(env).filter((name) => redact(env[name]) === env[name])).toEqual([
    'AZURE',
    'BITBUCKET',
    'PWD',
    'GITHUB_SHA',
  ]);
  expect(redact(`p@ssword-1 token-as-user-4711 in-a-header ${keyLines('env')[1]} "type": "service_account",`)).toBe(
    '[redacted] [redacted] [redacted] [redacted] "type": "service_account",',
  );
});
