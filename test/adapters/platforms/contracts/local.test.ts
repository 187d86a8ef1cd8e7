import { expect, test } from 'vitest';
import { summaryWith } from '../local/project.js';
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
  const { issues, unreadable } = await (await box.open()).tracker.survey(null);
  const causes = { 2: /issue-2-empty\.md/, 3: /issue-3-binary\.md/, 4: /Issue 4 has 2 files/ };
  expect(unreadable).toMatchObject(
    Object.entries(causes).map(([id, cause]) => ({ id, problem: { cause: expect.stringMatching(cause) } })),
  );
  expect(issues).toMatchObject([{ issue: { id: '1' } }]);
});

test('a label that no file has yet is refused only as a slip, and an edit to the task is a new labelling', async () => {
  const box = checkout();
  const { tracker } = await box.open();
  await tracker.requireLabel('ready');
  const file = '.autoresearch/issues/issue-8-task.md';
  box.write({
    [file]: '# Add login\n\nLabels: Ready\n',
    '.autoresearch/issues/issue-9-a.md': '# A',
    '.autoresearch/issues/issue-9-b.md': '# B',
  });
  for (const label of ['ready', 'tonight', 'red']) await tracker.requireLabel(label);
  await expect(tracker.requireLabel('raedy')).rejects.toThrow(/no label "raedy"\. Did you mean "Ready"\? If not/);
  await expect(tracker.requireLabel('ready,tonight')).rejects.toThrow('Give one label.');
  expect(await tracker.survey('ready')).toMatchObject({ issues: [{ issue: { id: '8' } }], unreadable: [] });

  const word = await tracker.wordOn('8', 'ready');
  await tracker.report(summaryWith({ status: 'needs_human', reason: 'Which port?' }));
  expect(await tracker.wordOn('8', 'ready')).toEqual(word);
  box.write({ [file]: `${box.read(file)}\nPort 80.\n` });
  expect((await tracker.wordOn('8', 'ready')).labelling).not.toBe(word.labelling);
});
