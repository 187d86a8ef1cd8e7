import type { Moment } from '../client/history.js';
import { describeGain } from '../domain/experiment/gain.js';
import type { CaseChange } from '../domain/experiment/rubric-record.js';
import type { ExperimentView } from '../domain/experiment/view.js';
import { chartSvg } from '../domain/text/chart.js';
import { figure } from '../domain/text/text.js';
import { casesSection } from './cases.js';
import { badge, type Content, Html, section, table } from './html.js';
import { page } from './page.js';
import { costByAgent, diffSection, timeline } from './sections.js';

const shown = (value: number | null) => (value === null ? '' : figure(value));

export function experimentReport(
  view: ExperimentView,
  moments: Moment[],
  diff: string | null,
  cases: CaseChange[],
): string {
  const { name, baseline, best } = view.metric;
  const rows = moments.flatMap(({ entry }) => (entry.type === 'iteration' ? [entry.row] : []));
  const points = rows.map(({ iteration, metric, status, description }) => ({
    x: iteration,
    y: metric,
    kept: status === 'keep' || status === 'baseline',
    title: description,
  }));
  const legend = { kept: 'kept', other: 'discarded', missing: 'not measured' };
  const chart = {
    title: `${name}${cases.some(({ isHeldOut }) => isHeldOut) ? ' on the open cases' : ''} (${view.direction})`,
    xLabel: 'iteration',
    yLabel: name,
    points,
    target: null,
    legend,
  };
  const cells = rows.map((row) => [
    row.iteration,
    badge(row.status),
    shown(row.metric),
    shown(row.delta),
    row.description,
    row.notes,
  ]);
  const facts: [string, Content][] = [
    ['Metric', `${name}: ${shown(baseline)} → ${shown(best)}`],
    [
      'Gain',
      view.gain ? describeGain(view.gain, name) : baseline === best ? null : 'not confirmed by a final measurement',
    ],
    ['Kept', `${view.kept} of ${view.iterations}`],
    ['Branch', view.branch],
  ];
  return page(view, facts, [
    section('Metric', points.length > 0 && new Html(chartSvg(chart))),
    section('Iterations', table(['#', 'Result', name, 'Change', 'Hypothesis', 'Notes'], cells)),
    casesSection(cases),
    timeline(moments),
    costByAgent(moments),
    diffSection(diff),
  ]);
}
