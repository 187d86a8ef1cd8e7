import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkout } from '../contracts/checkout.js';

const TOKENS = { GH_TOKEN: 'cloud-token', GH_ENTERPRISE_TOKEN: 'server-token' };
const GITHUB = 'https://github.com/acme/calc.git';

/** Detection calls no service. `gh` and `ssh` are scripts, so that the machine's own have no say. */
function cloneOf(url) {
  const box = checkout();
  const scripts = {
    'bin/gh': '#!/bin/sh\n[ "$4" = "$LOGGED_IN" ] && echo "from-gh-$4"\n',
    'bin/ssh': '#!/bin/sh\n[ "$3" = work ] && echo "hostname github.com"\n',
  };
  box.write(scripts);
  for (const path of Object.keys(scripts)) chmodSync(join(box.dir, path), 0o755);
  box.env.PATH = `${join(box.dir, 'bin')}:${box.env.PATH}`;
  box.git('remote', 'add', 'origin', url);
  return box;
}

test('the repository, its API and its token follow from the remote or the variables', async () => {
  const box = cloneOf(GITHUB);
  box.git('config', 'url.https://github.com/.insteadOf', 'hub:');
  const cloud = ['https://api.github.com', 'GH_TOKEN'];
  const server = (host) => [`https://${host}/api/v3`, 'GH_ENTERPRISE_TOKEN'];
  for (const [url, [apiUrl, variable], env] of [
    [GITHUB, cloud],
    ['https://me:password@GitHub.com/acme/calc/', cloud],
    ['git@github.com:acme/calc.git', cloud],
    ['ssh://git@ssh.github.com:443/acme/calc.git', cloud],
    ['git@work:acme/calc.git', cloud],
    ['hub:acme/calc', cloud],
    ['/srv/mirror.git', cloud, { GH_REPO: 'acme/calc' }],
    ['https://acme.ghe.com/acme/calc', ['https://api.acme.ghe.com', 'GH_TOKEN']],
    ['git@github.example.com:acme/calc.git', server('github.example.com')],
    ['https://code.example.com/acme/calc', server('code.example.com'), { GH_HOST: 'code.example.com' }],
    ['git@code.example.com:acme/calc', server('code.example.com'), { GITHUB_API_URL: server('code.example.com')[0] }],
  ]) {
    box.git('remote', 'set-url', 'origin', url);
    const { source } = await box.detect('10', {}, { ...TOKENS, ...env });
    const options = { owner: 'acme', repo: 'calc', remote: 'origin', apiUrl, variable };
    expect(source, url).toMatchObject({ kind: 'github', hasForge: true, options });
    expect(JSON.stringify(source)).not.toMatch(/-token|password/);
  }
});

test("gh's login is the last resort, and github.com's token goes to no other host", async () => {
  const box = cloneOf(GITHUB);
  const tokenWith = async (env) => (await box.detect('10', {}, env)).env;
  expect(await tokenWith({ GH_TOKEN: '', GITHUB_TOKEN: 'b', LOGGED_IN: 'github.com' })).toEqual({ GITHUB_TOKEN: 'b' });
  expect(await tokenWith({ LOGGED_IN: 'github.com' })).toEqual({ GH_TOKEN: 'from-gh-github.com' });
  await expect(box.detect('ten')).rejects.toThrow(/not a GitHub issue.*\n.*Set GH_TOKEN, or run "gh auth login"/);
  box.git('remote', 'set-url', 'origin', 'https://github.example.com/acme/calc');
  await expect(tokenWith({ GH_TOKEN: 'a' })).rejects.toThrow('Set GH_ENTERPRISE_TOKEN');
});

test.each(['s3cret\ns3cret', 's3cret…'])('the token %j is refused without being quoted', async (GITHUB_TOKEN) => {
  await expect(cloneOf(GITHUB).detect('10', {}, { GITHUB_TOKEN })).rejects.toHaveProperty(
    'message',
    'The GitHub token has a space or another stray character. Put the token, and nothing else, in GITHUB_TOKEN.',
  );
});

test('an issue is a number, #number or a URL of this repository', async () => {
  const box = cloneOf(GITHUB);
  for (const issue of ['10', '#010', 'https://github.com/Acme/Calc/issues/10#issuecomment-1'])
    expect((await box.detect(issue, {}, TOKENS)).id).toBe('10');
  for (const issue of ['https://github.com/acme/shop/issues/10', 'https://example.com/acme/calc/issues/10'])
    await expect(box.detect(issue, {}, TOKENS)).rejects.toThrow('another repository');
});

test('a fork does not stand in for the repository that GH_REPO names', async () => {
  const box = cloneOf('https://github.com/me/calc');
  const detect = () => box.detect('10', {}, { ...TOKENS, GH_REPO: 'acme/calc' });
  await expect(detect()).rejects.toThrow('No git remote points at acme/calc');
  box.git('remote', 'add', 'upstream', GITHUB);
  expect((await detect()).source.options.remote).toBe('upstream');
});

test('the flag comes first, then a local file, then the remote; with nothing to go by, issues are local', async () => {
  const box = cloneOf(GITHUB);
  box.write({ '.autoresearch/issues/issue-008-login.md': '# Login' });
  const kindOf = async (issue, flags = {}) => (await box.detect(issue, flags, TOKENS)).source.kind;
  expect(await kindOf('8')).toBe('local');
  expect(await kindOf('9')).toBe('github');
  expect(await kindOf('8', { issueSource: 'github' })).toBe('github');
  expect(await kindOf('9', { issuesDir: 'tasks' })).toBe('local');
  box.git('remote', 'rename', 'origin', 'mirror');
  box.git('remote', 'add', 'origin', 'https://example.com/acme/calc');
  expect(await kindOf('9')).toBe('local');
});
