import { expect, test } from 'vitest';
import { PLATFORM_FLAGS, PLATFORMS } from '../../../src/adapters/platforms/declared.js';
import { flagOf, readFlags } from '../../../src/config/overrides.js';
import { secretsIn, withoutTrackerTokens } from '../../../src/config/secret-variables.js';
import { sandbox } from '../../support/sandbox.js';

test.each(PLATFORMS)('what $name declares reaches the settings and the masking', ({ name, secretVariables }) => {
  expect(readFlags({ issueSource: name })).toMatchObject({ values: { issueSource: name }, problems: [] });
  const env = Object.fromEntries(secretVariables.map((variable) => [variable, `value-of-${variable}`]));
  expect(secretsIn(env)).toEqual(Object.values(env));
  expect(withoutTrackerTokens({ ...env, PATH: '/bin' })).toEqual({ PATH: '/bin' });
});

test('the help lists the declared flags that have any', async () => {
  const { stdout } = await sandbox().cli(['start', '--help']);
  const listed = PLATFORM_FLAGS.filter(([key]) => stdout.includes(`${flagOf(key)} <`));
  expect(listed.map(([key]) => key)).toEqual(['space', 'codeupToken', 'codeupOrg', 'codeupRepo']);
});

test('a declared flag is checked as its kind says', () => {
  expect(readFlags({ codeupBranch: 'release' }).values.targetBranch).toBe('release');
  expect(readFlags({ codeupBranch: 'release', targetBranch: 'next' }).values.targetBranch).toBe('next');
  expect(readFlags({ space: ' ', codeupAkId: 'x', codeupToken: ' ' }).problems.map(({ cause }) => cause)).toEqual([
    expect.stringContaining('--space cannot be'),
    expect.stringContaining('an older Yunxiao API'),
  ]);
});
