import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { withHistoryRow } from '../../../src/adapters/experiment-log/history-table.js';
import { experimentLog } from '../../../src/adapters/experiment-log/index.js';
import type { Row } from '../../../src/domain/experiment/research.js';
import { NO_SPEND } from '../../../src/domain/run/spend.js';
import { chartSvg } from '../../../src/domain/text/chart.js';
import { research } from '../../workflows/experiment/research.js';
import { folderWith } from '../platforms/local/project.js';

const TSV = 'autoresearch-results.tsv';

function folder(files: Record<string, string | Buffer>, metric = research().metric) {
  const dir = folderWith(files);
  const bytes = (name: string) => readFileSync(join(dir, name));
  return { dir, bytes, read: (name: string) => bytes(name).toString(), log: experimentLog(dir, research({ metric })) };
}

const { encode } = iconv;

function row(iteration: number, changes: Partial<Row> = {}): Row {
  const timestamp = '2026-01-02T03:04:05.000Z';
  return {
    iteration,
    commit: 'abc1234',
    metric: 2,
    delta: -1,
    status: 'keep',
    description: `idea ${iteration}`,
    timestamp,
    notes: '',
    ...changes,
  };
}

test('a row reaches each log once, wherever the step was cut off, and reads back as it was', async () => {
  const { dir, log, read } = folder({ 'research.md': '# Speed\n' });
  const rows = [row(1, { status: 'baseline' }), row(1, { description: '=a | "b"', notes: '-x' }), row(11)];
  for (const each of rows) await log.record('run', each);
  const whole = [TSV, 'research.md', 'research_log.md'].map(read);
  rmSync(join(dir, 'research_log.md'));
  for (const each of [...rows, ...rows]) await log.record('run', each);

  expect([TSV, 'research.md', 'research_log.md'].map(read)).toEqual(whole);
  expect(read(TSV).split('\n')[0]).toBe('iteration\tcommit\tmetric\tdelta\tstatus\tdescription\ttimestamp\tnotes');
  expect(read('research.md')).toMatch(
    /^# Speed\n\n## History\n\n\| # .*\n.*\n.*baseline.*\n.*a \\\| "b".*\n.*idea 11.*\n$/,
  );
  expect(await log.earlierRows()).toEqual(rows);
  await log.record('another run', row(11));
  expect(await log.earlierRows()).toHaveLength(4);
});

test.each(['utf16le', 'utf16be'] as const)(
  "a person's table keeps its columns, its place and its %s",
  async (encoding) => {
    const before =
      '\ufeff# 去重的研究目标\r\n```\r\n## History\r\n```\r\n## 历史\r\n| 结果 | Who | 轮次 | seconds |\r\n|-|-|-|-|\r\n| 保留 | me | 0 | 9 |\r\n';
    const after = '\r\n## 说明\r\n不要修改测试';
    const journal = encode('\ufeff# 我的实验日志 \r\n第一天', encoding);
    const { log, bytes } = folder({ 'research.md': encode(before + after, encoding), 'research_log.md': journal });
    await log.record('run', row(1, { description: '使用集合' }));
    await log.record('run', row(1));

    const start = encode(`${before}| keep |  | 1 | 2 <!--`, encoding);
    const end = encode(`--> |\r\n${after}`, encoding);
    expect(bytes('research.md').subarray(0, start.length)).toEqual(start);
    expect(bytes('research.md').subarray(-end.length)).toEqual(end);
    expect(bytes('research_log.md').subarray(0, journal.length)).toEqual(journal);
    expect(bytes('research_log.md').includes(encode('使用集合\r\n', encoding))).toBe(true);
  },
);

test('files in a legacy encoding keep every byte: logs are added to, and nothing is rewritten', async () => {
  const saved = {
    'research.md': '# 目标\n',
    'research_log.md': '# 日志\n',
    [TSV]: 'status\tdescription\nkeep\t集合\n',
  };
  const files = Object.fromEntries(Object.entries(saved).map(([name, text]) => [name, encode(text, 'gbk')]));
  const { log, bytes } = folder(files);
  await log.record('run', row(1));
  await log.markIncomparable('next');
  for (const [name, before] of Object.entries(files)) expect(bytes(name).subarray(0, before.length)).toEqual(before);
  expect((await log.earlierRows()).map(({ status }) => status)).toEqual(['keep', row(1).status]);
});

test('the History table sheds its oldest failures, but no keep and no row that a person edited', () => {
  const add = (text: string, each: Row) => withHistoryRow(text, 'seconds', `abcd1234#${each.iteration}`, each);
  let text = add(add('', row(1)), row(2, { status: 'discard' })).replace('idea 2', 'idea 2, worth another go');
  for (let i = 3; i <= 210; i++) text = add(text, row(i, { status: 'discard' }));
  const shown = [...text.matchAll(/^\| (\d+) /gm)].map(([, iteration]) => Number(iteration));
  expect(shown).toEqual([1, 2, ...Array.from({ length: 200 }, (_, index) => index + 11)]);
});

test('a TSV with other columns is kept whole and read, and its crash at 0 is no result', async () => {
  const old =
    'commit\tval_bpb\tmemory_gb\tstatus\tdescription\na1\t0.9979\t44.0\tkeep\tstart\nb2\t0.000000\t0.0\tcrash\ttwice as wide';
  const { log, read } = folder({ [TSV]: old }, { name: 'val_bpb', direction: 'minimize', target: null });
  await log.record('run', row(7));
  await log.markIncomparable('next');
  expect(read(TSV).startsWith(`${old}\niteration\t`)).toBe(true);
  expect(await log.earlierRows()).toMatchObject([
    { commit: 'a1', metric: 0.9979, status: 'keep', description: 'start' },
    { commit: 'b2', metric: null, status: 'crash' },
    { iteration: 7, metric: 2 },
  ]);
});

test("a column of holdout scores is never taken for the metric's", async () => {
  const { log } = folder({ [TSV]: 'seconds (holdout)\tseconds (dev)\tstatus\n7\t3\tkeep\n' });
  expect(await log.earlierRows()).toMatchObject([{ metric: 3 }]);
});

test('a TSV that a spreadsheet saved reads the same', async () => {
  const lines = [
    'My runs',
    'Status\tSeconds\tDescription',
    '\t(s)\t',
    'ｋｅｅｐ\t0,25\t"a ""set""\nof ids"',
    '\t0,25\t',
  ];
  const { log } = folder({ [TSV]: encode(`\ufeff${lines.join('\r\n')}`, 'utf16le') });
  expect(await log.earlierRows()).toMatchObject([{ status: 'keep', metric: 0.25, description: 'a "set" of ids' }]);
});

test('the report covers its own runs, and charts only the rows that can be compared', async () => {
  const { log, read } = folder({ 'research.md': '' });
  await log.record('other', row(1, { description: 'a stranger' }));
  await log.record('first', row(1));
  await log.markIncomparable('second');
  await log.record('second', row(1, { status: 'baseline', metric: 4 }));
  await log.record('second', row(2, { description: '<script>', metric: 3 }));
  await log.record('second', row(3, { status: 'crash', metric: null }));
  await log.markIncomparable('second');
  const ending = { status: 'completed', reason: null, branch: 'all', bestBranch: 'best', spend: NO_SPEND, notes: [] };
  const report = { ...ending, keys: ['first', 'second'], baseline: 4, best: 3 };
  await log.writeReport(report);
  expect(read('final_report.md')).toMatch(/4 → 3\n.*No final measurement has confirmed them/);
  const [amount, percent] = [
    { estimate: 1, low: 0.8, high: 1.2 },
    { estimate: 25.5, low: 20, high: 30 },
  ];
  await log.writeReport({ ...report, gain: { baseline: 4, best: 3, amount, percent, runs: 6 } });

  expect(read('research.md').match(/not comparable/g)).toHaveLength(2);
  expect(read('final_report.md')).toContain('4 → 3\n- Gain: 25.5% better (95% interval 20% to 30%)');
  expect(read('final_report.md')).toContain('3 iterations: 2 kept, 0 discarded, 1 crashed');
  expect(read('final_report.md')).not.toContain('stranger');
  expect(read('progress.svg').match(/<title>\d\. \w+/g)).toEqual([
    '<title>3. crash',
    '<title>1. baseline',
    '<title>2. keep',
  ]);
  expect(read('progress.svg')).not.toContain('<script');
});

test.each([[[]], [[0]], [[5, 5]], [[null]], [[1e-9, 3e12]]])('the chart of %j has only real coordinates', (values) => {
  const points = values.map((y, x) => ({ x, y, kept: true, title: 'a point' }));
  const legend = { kept: 'k', other: 'o', missing: 'm' };
  const svg = chartSvg({ title: 't', xLabel: 'x', yLabel: 'y', target: null, legend, points });
  expect(svg).not.toMatch(/NaN|Infinity|undefined/);
  expect(svg.match(/a point/g) ?? []).toHaveLength(values.length);
});

test("a person's file with the name of a report is moved aside, and our own is replaced", async () => {
  const { log, read, dir } = folder({ 'research.md': '', 'HANDOFF.md': 'Mine.' });
  for (const output of ['first', 'second']) await log.writeHandoff({ run: 'run', rows: [], output });
  expect(
    readdirSync(dir)
      .filter((name) => name.endsWith('.bak'))
      .map(read),
  ).toEqual(['Mine.']);
  expect(read('HANDOFF.md')).toContain('second');
});
