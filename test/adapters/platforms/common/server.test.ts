import { expect, test } from 'vitest';
import { checkout } from '../contracts/checkout.js';

const TOKENS = { GITEA_TOKEN: 'a-gitea-token', GITLAB_TOKEN: 'a-gitlab-token' };

function detect(remote, env, issue = null, flags = {}) {
  const box = checkout();
  box.git('remote', 'add', 'origin', remote);
  return box.detect(issue, flags, env);
}

test.for([
  ['git@gitlab.com:acme/tools/calc.git', {}, 'gitlab', 'https://gitlab.com', 'acme/tools/calc'],
  ['https://codeberg.org/acme/calc', {}, 'gitea', 'https://codeberg.org', 'acme/calc'],
  [
    'http://gitea.lan:3000/git/acme/calc.git',
    { GITEA_URL: 'http://gitea.lan:3000/git' },
    'gitea',
    'http://gitea.lan:3000/git',
    'acme/calc',
  ],
  [
    'ssh://git@code.lan:2222/acme/calc.git',
    { GITEA_URL: 'http://code.lan:3000/api/v1/' },
    'gitea',
    'http://code.lan:3000',
    'acme/calc',
  ],
  [
    'https://code.lan/lab/acme/calc.git',
    { GITLAB_URL: ' code.lan/lab' },
    'gitlab',
    'https://code.lan/lab',
    'acme/calc',
  ],
])('%s is found on its server', async ([remote, env, kind, webUrl, path]) => {
  const found = await detect(
    remote,
    { ...TOKENS, ...env },
    `${webUrl}/${path}${kind === 'gitlab' ? '/-' : ''}/issues/7#note_1`,
  );
  expect(found).toMatchObject({ id: '7', source: { kind, options: { webUrl, path } } });
});

test('with no token, or on a host that nobody has named, issues stay local', async () => {
  expect((await detect('git@gitlab.com:acme/calc.git', {})).source.kind).toBe('local');
  expect((await detect('https://gitlab.other.example/acme/calc.git', TOKENS)).source.kind).toBe('local');
  const asked = await detect('http://code.lan:3000/git/acme/calc.git', TOKENS, null, { issueSource: 'gitea' });
  expect(asked.source.options).toMatchObject({ webUrl: 'http://code.lan:3000/git', path: 'acme/calc' });
});

test.for([
  ['https://code.lan/acme/calc.git', { GITEA_TOKEN: '' }, '7', 'Set GITEA_TOKEN'],
  ['https://code.lan/acme/calc.git', { GITEA_TOKEN: 'two words' }, '7', 'stray character'],
  ['https://code.lan/acme/calc.git', { GITEA_URL: 'https://me:pass@code.lan' }, '7', 'no password in it'],
  [
    'https://code.lan/acme/calc.git',
    { GITEA_URL: 'https://other.lan' },
    '7',
    'No git remote names a repository on other.lan',
  ],
  [
    'git@codeberg.org:acme/calc.git',
    { GITEA_URL: 'https://code.lan' },
    '7',
    'No git remote names a repository on code.lan',
  ],
  ['git@github.com:acme/calc.git', {}, '7', 'No git remote names a repository on Gitea'],
  ['https://code.lan/acme/calc.git', {}, 'https://code.lan/acme/other/issues/7', 'another repository'],
  ['https://code.lan/acme/calc.git', {}, 'seven', 'not a Gitea issue'],
])('%s with %o and the issue %s is refused', async ([remote, env, issue, why]) => {
  await expect(detect(remote, { ...TOKENS, ...env }, issue, { issueSource: 'gitea' })).rejects.toThrow(why);
});
