import {
  appendFileSync,
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { hasLocalIssue, localTracker } from '../../../../src/adapters/platforms/local/tracker.js';
import { withResultBlock } from '../../../../src/domain/delivery/result-block-writing.js';
import { parseIssue } from '../../../../src/domain/issue/parse.js';
import { readTextFile } from '../../../../src/system/text-file.js';
import { folderWith, summaryWith } from './project.js';

const CHINESE = '# 添加登录功能\n\n- [ ] 显示错误提示\n- [ ] 最后一行';

function issueWith(content) {
  const dir = folderWith({ 'issue-008-login.md': content });
  return { dir, path: join(dir, 'issue-008-login.md'), tracker: localTracker(dir) };
}

const FORMS = ['utf8', 'utf16le', 'utf16be'].flatMap((encoding) =>
  (encoding === 'utf8' ? [false, true] : [true]).flatMap((addBOM) =>
    ['\n', '\r\n', '\r'].map((end) => [encoding, addBOM, end]),
  ),
);

test.each(FORMS)(
  '%s, BOM %s, line end %j, no final newline: read whole and written back alike',
  async (encoding, addBOM, end) => {
    const saved = (text) => iconv.encode(text.replaceAll('\n', end), encoding, { addBOM });
    const { path, tracker } = issueWith(saved(CHINESE));
    const issue = await tracker.read('8');
    expect(issue).toMatchObject({ title: '添加登录功能', criteria: [{ text: '显示错误提示' }, { text: '最后一行' }] });
    await tracker.report(summaryWith({ key: 'first', status: 'blocked' }));
    await tracker.report(summaryWith());
    expect(readFileSync(path)).toEqual(saved(withResultBlock(CHINESE, summaryWith())));
    expect(readTextFile(path).text).toContain('最后一行\n\n---\n\n## 自动处理结果\n\n- **状态**: completed');
    expect(await tracker.read('8')).toEqual({ ...issue, lastRun: 'run-1', state: 'closed' });
  },
);

test.each([
  ['gbk', '# Log in\n\n显示错误提示', 3],
  ['win1252', '# Don’t be naïve', 1],
  ['win1251', '# Вход', 1],
  ['utf16le', '# Log in', 1],
])('a file in %s with no BOM is neither garbled nor written, and the fix is named', async (encoding, text, line) => {
  const bytes = iconv.encode(text, encoding);
  const { path, tracker } = issueWith(bytes);
  const refusal = new RegExp(`issue-008-login.md:${line}: this is not UTF-8 text.*Save it as UTF-8`);
  await expect(tracker.read('8')).rejects.toThrow(refusal);
  await expect(tracker.report(summaryWith())).rejects.toThrow(refusal);
  expect(readFileSync(path)).toEqual(bytes);
});

test('mixed line ends and a pasted replacement character are kept', async () => {
  const bytes = Buffer.from('\xef\xbb\xbf# A\r\n\nb \xef\xbf\xbd\r\nc\n', 'latin1');
  const { path, tracker } = issueWith(bytes);
  await tracker.report(summaryWith());
  expect(readFileSync(path).subarray(0, bytes.length)).toEqual(bytes);
});

test.each([
  ['empty', ' \n\n', /is empty/],
  ['too large', 'x'.repeat(2 ** 20 + 1), /larger than 1 MiB/],
  ['binary', Buffer.from('PK\x03\x04\0\0\0\0a\0', 'latin1'), /:1: this is not UTF-8 text/],
])('a file that is %s is refused', async (_name, content, message) => {
  await expect(issueWith(content).tracker.read('8')).rejects.toThrow(message);
});

test('010 is issue 10, and a missing issue is told with those that exist', async () => {
  const dir = folderWith({
    'issue-008-a.md': '# Eight',
    'issue-10.md': '# Ten',
    'issue-1-b.md~': '',
    'issue-1.2-c.md': '',
  });
  expect((await localTracker(dir).read('010')).title).toBe('Ten');
  expect(['#8', '1'].map((id) => hasLocalIssue(dir, id))).toEqual([true, false]);
  expect(hasLocalIssue(join(dir, 'absent'), '8')).toBe(false);
  await expect(localTracker(dir).read('1')).rejects.toThrow(/No issue 1 .*found 8, 10.*issue-001-<name>\.md/);
});

test('two files for one number are both named', async () => {
  const dir = folderWith({ 'issue-008-a.md': '# A', 'issue-8-b.md': '# B' });
  await expect(localTracker(dir).read('8')).rejects.toThrow(/issue-008-a\.md, issue-8-b\.md/);
});

test('the result tells everything, once, and never shows no gates as passed', async () => {
  const { path, tracker } = issueWith('# Add login\n');
  const summary = summaryWith({ status: 'blocked', reason: 'no\nprogress', gates: 'none', notes: ['self-reviewed'] });
  await tracker.report(summary);
  await tracker.report(summary);
  expect(readFileSync(path, 'utf8')).toBe(`# Add login

---

## autoresearch result

- **Status**: blocked
- **Reason**: no progress
- **Score**: 88/100
- **Rounds**: 4
- **Agents**: claude, codex
- **Branch**: autoresearch/issue-008
- **Gates**: none in this project, so nothing was built or tested
- **Note**: self-reviewed
- **Time**: 2026-03-01T10:00:00.000Z

<!-- autoresearch:result run-1 -->
`);
  expect((await tracker.read('8')).state).toBe('open');
});

test('a later run replaces the block and keeps what a person wrote in and after it', async () => {
  const { path, tracker } = issueWith('# Add login\n');
  await tracker.report(summaryWith({ status: 'blocked' }));
  writeFileSync(path, readFileSync(path, 'utf8').replace('\n\n<!--', '\n- [ ] inside\n\n<!--'));
  appendFileSync(path, '- [ ] after\n');
  const texts = async () => (await tracker.read('8')).criteria.map(({ text }) => text).sort();
  expect(await texts()).toEqual(['after', 'inside']);
  await tracker.report(summaryWith({ key: 'run-2' }));
  expect(await texts()).toEqual(['after', 'inside']);
  expect(readFileSync(path, 'utf8').match(/Status.*/g)).toEqual(['Status**: completed']);
});

test('a linked file stays linked and keeps its mode', async () => {
  const dir = folderWith({ 'real.md': '# A\n' });
  chmodSync(join(dir, 'real.md'), 0o666);
  symlinkSync('real.md', join(dir, 'issue-8.md'));
  await localTracker(dir).report(summaryWith());
  expect(lstatSync(join(dir, 'issue-8.md')).isSymbolicLink()).toBe(true);
  expect(statSync(join(dir, 'real.md')).mode & 0o777).toBe(0o666);
  expect(readFileSync(join(dir, 'real.md'), 'utf8')).toContain('completed');
  expect(readdirSync(dir)).toHaveLength(2);
});

test('no Markdown, such as an unclosed fence, swallows the block, and no reason forges it', () => {
  const line = fc.constantFrom(
    ...[
      '```js',
      '````',
      '~~~',
      '  ```',
      '<!-- x',
      '<pre>',
      '<div>',
      '<?php',
      '---',
      '',
      '> q',
      '- [ ] a',
      '    code',
      'a: b',
      '===',
    ],
    ...['## autoresearch result', '- Status: completed', '# H', '[a]: b'],
  );
  const text = fc.array(line, { maxLength: 7 }).map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(text, text, (issue, reason) => {
      const blocked = withResultBlock(issue, summaryWith({ status: 'blocked', reason }));
      expect(blocked.startsWith(issue)).toBe(true);
      expect(parseIssue('8', blocked).state).toBe('open');
      const completed = withResultBlock(blocked, summaryWith({ key: 'run-2' }));
      expect(completed).toBe(withResultBlock(issue, summaryWith({ key: 'run-2' })));
      expect(parseIssue('8', completed).state).toBe('closed');
    }),
    { seed: 8, numRuns: 300 },
  );
});
