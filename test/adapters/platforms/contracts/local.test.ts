import { expect, test } from 'vitest';
import { checkout } from './checkout.js';
import { trackerContract } from './tracker.js';

trackerContract(async ({ id, title, body }) => {
  const box = checkout();
  const file = `.autoresearch/issues/issue-${id}-task.md`;
  box.write({ [file]: `# ${title}\n\n${body}` });
  return { ...(await box.open()), reports: () => box.read(file).split('## autoresearch result').slice(1) };
});

test('listing names every file that cannot be read, and loses none silently', async () => {
  const box = checkout();
  const files = { '1-fine': '# Fine', '2-empty': '', '3-binary': '\0\0\x01', '4-one': '# One', '004-two': '# Two' };
  for (const [name, text] of Object.entries(files)) box.write({ [`.autoresearch/issues/issue-${name}.md`]: text });
  const { problems } = await (await box.open()).tracker.list(null).catch((error) => error);
  const causes = [/issue-2-empty\.md/, /issue-3-binary\.md/, /Issue 4 has 2 files/];
  expect(problems.map(({ cause }) => cause)).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});
