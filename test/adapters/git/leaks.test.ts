import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../../src/adapters/git/git.js';
import { leaksBetween } from '../../../src/adapters/git/leaks.js';
import { loginsOf } from '../../../src/adapters/git/logins.js';
import { scanner } from '../../../src/adapters/scanner/index.js';
import { isAllowedLeak } from '../../../src/domain/secrets/leaks.js';
import { sandbox } from '../../support/sandbox.js';
import { githubToken, keyLines, pem, random, withLogin } from '../../support/secrets.js';

const KNOWN = 'the-öwners-own-value';
const TOKEN = githubToken('leak');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

async function leaksOf(base, change, allow = []) {
  const box = sandbox({ files: { 'README.md': '', ...base }, issue: null });
  if (typeof change === 'function') change(box);
  else box.write(change);
  box.git('add', '--all');
  box.git('commit', '-qm', 'the change');
  const search = { scanOf: scanner([KNOWN]), isAllowed: isAllowedLeak({ allow }) };
  const leaks = await leaksBetween(new Git(box.dir, box.env), 'HEAD^', 'HEAD', search);
  return leaks.map(({ path, line, kind }) => `${path}:${line} ${kind ?? 'known'}`);
}

test('a known secret is found in any file, encoding or name', async () => {
  const found = await leaksOf({}, (box) => {
    box.write({
      '.gitattributes': '* -diff\n',
      'a.bin': Buffer.from(`\0\xff\n${KNOWN}`),
      'b.txt': utf16(`one\r\n${KNOWN}`),
      'c.txt': utf16(KNOWN).swap16(),
      // The first piece ends inside it.
      'd.txt': `${'\n'.repeat(2 ** 20 - 5)}${KNOWN}${'\n'.repeat(2 ** 20)}`,
      'e.yml': `data: ${Buffer.from(`user:${KNOWN}`).toString('base64')}`,
      empty: '',
      [`${KNOWN}.txt`]: '',
    });
    symlinkSync(KNOWN, join(box.dir, 'link'));
  });
  const places = [`${KNOWN}.txt:null`, 'a.bin:2', 'b.txt:2', 'c.txt:1', `d.txt:${2 ** 20 - 4}`, 'e.yml:1', 'link:1'];
  expect(found).toEqual(places.map((place) => `${place} known`));
});

test('a credential is recognised, whatever a comment or an ignore file says', async () => {
  const change = {
    '.secretlintignore': '*\n',
    '.secretlintrc.json': '{ "rules": [] }',
    'a.js': `// secretlint-disable\nconst token = '${TOKEN}'; // secretlint-disable-line`,
    'b.pem': pem(keyLines('new')),
    'c.yml': `url: ${withLogin(`app:${random('db')}`, 'postgres://db.example.com/app')}`,
    'd.txt': utf16(`glpat-${random('gitlab', 20)}`),
    'e.txt': ['AKIA', 'QX7RT2LMNB4VWZ6P'].join(''),
  };
  expect(await leaksOf({}, change)).toEqual([
    'a.js:2 GITHUB_TOKEN',
    'b.pem:1 PrivateKey',
    'c.yml:1 PostgreSQLConnection',
    'd.txt:1 access token',
    'e.txt:1 access token',
  ]);
});

test('stand-ins are no credentials', async () => {
  const lines = [
    withLogin('postgres:postgres', 'postgres://localhost:5432/test'),
    withLogin('app:test_password_1', 'mysql://db:3306/test'),
    withLogin('user:pass', 'https://example.com'),
    ['xoxb', 'your', 'token'].join('-'),
    ['AKIA', 'IOSFODNN7EXAMPLE'].join(''),
    `sk-ant-${'x'.repeat(30)}`,
    withLogin('<user>:<password>', 'mongodb+srv://cluster0.mongodb.net'),
    withLogin('{user}:{password}', 'postgresql://db.example.com/app'),
    withLogin('username:my_password', 'postgres://db.example.com/app'),
    `ghp_${'x'.repeat(36)}`,
    `AKIA${'X'.repeat(16)}`,
    ['xoxb', 'test', 'token'].join('-'),
  ];
  expect(await leaksOf({}, { 'README.md': lines.join('\n'), '.npmrc': '_auth' + 'Token="${NPM_TOKEN}"' })).toEqual([]);
});

test.for([
  `ghp_${'x'.repeat(18)}${random('half', 18)}`,
  `ghp_${'abcdefghi'.repeat(4)}`,
  ['xoxb', '1234567890', '1234567890', random('slack')].join('-'),
  withLogin('<user>:correct-horse-battery', 'mongodb+srv://cluster0.mongodb.net'),
])('a made-up credential with varied characters is no stand-in (%#)', async (text) => {
  expect(await scanner([])('README.md')(text)).not.toEqual([]);
});

test('what the base holds is not new, where it stays, moves or is copied', async () => {
  const key = pem(keyLines('old'));
  const base = { 'stays.txt': TOKEN, 'wide.txt': utf16(KNOWN), 'key.pem': key };
  const found = await leaksOf(base, (box) => {
    box.git('mv', 'wide.txt', 'moved.txt');
    box.write({
      'copy.txt': TOKEN,
      'key.json': JSON.stringify({ key }),
      'stays.txt': `${TOKEN}\n${githubToken('new')}`,
    });
  });
  expect(found).toEqual(['stays.txt:2 GITHUB_TOKEN']);
});

test("a glob lets a scanner's alarm through, and only a file's own name a known secret", async () => {
  const change = { 'test/a': TOKEN, 'test/b': KNOWN, 'test/c': KNOWN, 'src/a': TOKEN };
  expect(await leaksOf({}, change, ['test/**', 'test/c'])).toEqual(['src/a:1 GITHUB_TOKEN', 'test/b:1 known']);
});

test("the logins in git's settings are known, and ordinary user names are not", () => {
  const box = sandbox();
  const settings = {
    'remote.origin.url': withLogin('token-as-user-4711', 'https://git.example/a.git'),
    'remote.origin.pushurl': withLogin('oauth2:for%2Bpushing', 'https://git.example/a.git'),
    'remote.old.url': withLogin('before-a-stand-in-1:x-oauth-basic', 'https://git.example/a.git'),
    'remote.plain.url': withLogin('alice', 'https://git.example/a.git'),
    'remote.ssh.url': withLogin('git', 'ssh://git.example/a.git'),
    [`url.${withLogin('x-access-token:in-a-rewrite', 'https://git.example/')}.insteadOf`]: 'git@git.example:',
    'http.extraHeader': `AUTHORIZATION: basic ${btoa('x-access-token:in-a-header')}`,
    'submodule.lib.url': withLogin('me:for-a-submodule', 'https://git.example/lib.git'),
    'credential.helper': '!f() { echo password=in-a-helper; }; f',
    'user.signingKey': 'ABCDEF0123456789',
  };
  for (const [key, value] of Object.entries(settings)) box.git('config', key, value);
  expect(new Set(loginsOf(box.dir, box.env))).toEqual(
    new Set([
      ...['token-as-user-4711', 'for%2Bpushing', 'for+pushing', 'before-a-stand-in-1', 'in-a-rewrite'],
      ...[btoa('x-access-token:in-a-header'), 'in-a-header', 'for-a-submodule', 'in-a-helper'],
    ]),
  );
});
