import type { Moment } from '../client/history.js';
import type { BatchView } from '../domain/batch/view.js';
import { costCell } from '../domain/run/spend.js';
import { chartSvg } from '../domain/text/chart.js';
import { badge, Html, html, link, section, table } from './html.js';
import { page } from './page.js';
import { costByAgent, SCORE_CHART, timeline } from './sections.js';

export function batchReport(view: BatchView, moments: Moment[], ofChildren: Moment[]): string {
  const rows = view.outcomes.map(
    ({ title, result: { issue, status, score, rounds, changeUrl, branch, reason, ...usage } }) => [
      issue,
      badge(status),
      title,
      score,
      rounds,
      costCell(usage),
      [link(changeUrl) ?? branch, reason && html`<div>${reason}</div>`],
    ],
  );
  const points = view.outcomes.map(({ position, result }) => ({
    x: position + 1,
    y: result.score,
    kept: result.status === 'completed',
    title: `issue ${result.issue}`,
  }));
  const legend = { kept: 'completed', other: 'not completed', missing: 'no score' };
  const chart = { ...SCORE_CHART, xLabel: 'place in the batch', points, withoutLine: true, legend };
  return page(
    view,
    [['Issues', `${view.completed} of ${view.total} completed`]],
    [
      section('Issues', table(['Issue', 'Status', 'Title', 'Score', 'Rounds', 'Cost', 'Result'], rows)),
      section('Scores', points.some(({ y }) => y !== null) && new Html(chartSvg(chart))),
      timeline(moments),
      costByAgent(ofChildren),
    ],
  );
}
