import type { Moment } from '../client/history.js';
import { describeEntry, isRedundant } from '../domain/journal/entry.js';
import { addSpend, describeCost, NO_SPEND } from '../domain/run/spend.js';
import type { Chart } from '../domain/text/chart.js';
import { clip, duration } from '../domain/text/text.js';
import { type Content, html, section, table } from './html.js';

const LONGEST_DIFF = 300_000;
const LONGEST_TIMELINE = 500;
/** A removed comment of SQL starts with `--- ` too. */
const FILE_HEADER = /^(--- "?a\/|\+\+\+ "?b\/|(---|\+\+\+) \/dev\/null)/;

export const SCORE_CHART = {
  title: 'Review score',
  yLabel: 'score',
  target: null,
  range: [0, 100],
} satisfies Partial<Chart>;

export function timeline(moments: Moment[]): Content {
  const start = moments[0]?.at.getTime() ?? 0;
  const told = moments.filter(({ entry }) => entry.type !== 'job' && !isRedundant(entry));
  const rows = told
    .slice(-LONGEST_TIMELINE)
    .map(({ at, entry }) => [duration(at.getTime() - start), describeEntry(entry)]);
  const list = table(['After', 'Step'], rows);
  const caption =
    told.length > rows.length ? `The last ${rows.length} of ${told.length} steps` : `${rows.length} steps`;
  return section('Timeline', rows.length > 30 ? html`<details><summary>${caption}</summary>${list}</details>` : list);
}

export function costByAgent(moments: Moment[]): Content {
  const calls = moments.flatMap(({ entry }) => (entry.type === 'call' ? [entry] : []));
  const rows = [...new Set(calls.map(({ agent }) => agent))].map((agent) => {
    const own = calls.filter((call) => call.agent === agent);
    const spent = own.reduce(
      (sum, { usage }) => addSpend(sum, { ...usage, costIsPartial: usage.costUsd === null }),
      NO_SPEND,
    );

    return [
      agent,
      own.length,
      duration(own.reduce((sum, { durationMs }) => sum + durationMs, 0)),
      spent.tokens?.toLocaleString('en') ?? 'not reported',
      describeCost(spent) ?? 'not reported',
    ];
  });
  return section('Cost by agent', table(['Agent', 'Calls', 'Time', 'Tokens', 'Cost'], rows));
}

function toneOf(line: string): string {
  if (line.startsWith('diff --git')) return 'file';
  if (FILE_HEADER.test(line)) return '';
  return line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : '';
}

/** Null means that the commits are not on this machine. */
export function diffSection(diff: string | null): Content {
  if (diff === null) return section('Diff', html`<p>Its commits are not in the repository on this machine.</p>`);
  const lines = clip(diff, LONGEST_DIFF)
    .split('\n')
    .map((line) => html`<span class="${toneOf(line)}">${line}</span>\n`);
  return section(
    'Diff',
    diff && html`<pre>${lines}</pre>${diff.length > LONGEST_DIFF && html`<p>The rest is left out.</p>`}`,
  );
}
