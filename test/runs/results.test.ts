import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { appendResultRow } from '../../src/runs/results.js';
import { tsvCell } from '../../src/system/tsv.js';
import { folderWith, summaryWith } from '../adapters/platforms/local/project.js';

const FILE = '.autoresearch/results.tsv';
const ROW = '2026-03-01T10:00:00.000Z\t8\tAdd login\tcompleted\t4\ttrue\t88\t88\tautoresearch/issue-008\t[run:run-1]';
const rowsIn = (dir) =>
  readFileSync(join(dir, FILE), 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((row) => row.split('\t'));

test('a tab or newline in a title shifts no column, and no gates is not "true"', async () => {
  const dir = folderWith();
  await appendResultRow(
    dir,
    summaryWith({ title: 'a\tb\r\nc', score: null, gates: 'none', reason: 'why', notes: ['x'] }),
  );
  expect(rowsIn(dir)).toEqual([
    [
      '2026-03-01T10:00:00.000Z',
      '8',
      'a b c',
      'completed',
      '4',
      'no gates',
      '',
      '',
      'autoresearch/issue-008',
      'why; x [run:run-1]',
    ],
  ]);
});

test.each(['=1+1', '+1', '-1', '@A1', '"=1"', '＝1'])('%s is not a formula, even after white space', (text) => {
  expect(tsvCell(`\t ${text}`)).toBe(`'${text}`);
});

test('a negative number stays a number', () => expect(tsvCell(-1.5)).toBe('-1.5'));

test('runs that end at once, each twice, get one row each', async () => {
  const dir = folderWith();
  const keys = ['1', '10', '11', '2'];
  await Promise.all([...keys, ...keys].map((key) => appendResultRow(dir, summaryWith({ key }))));
  expect(
    rowsIn(dir)
      .map((row) => row[9])
      .sort(),
  ).toEqual(keys.map((key) => `[run:${key}]`).sort());
});

test.each(['utf8', 'utf16le', 'gbk'])('an existing %s file with no final newline is kept whole', async (encoding) => {
  const saved = (text) => iconv.encode(text, encoding, { addBOM: true });
  const dir = folderWith({ [FILE]: saved('1\t登录\r\n2\t导出') });
  await appendResultRow(dir, summaryWith());
  await appendResultRow(dir, summaryWith());
  expect(readFileSync(join(dir, FILE))).toEqual(saved(`1\t登录\r\n2\t导出\r\n${ROW}\r\n`));
});

test('a stray zero byte does not turn the file into UTF-16', async () => {
  const earlier = 'an earlier\0 row\n';
  const dir = folderWith({ [FILE]: earlier });
  await appendResultRow(dir, summaryWith());
  expect(readFileSync(join(dir, FILE), 'utf8')).toBe(`${earlier}${ROW}\n`);
});
