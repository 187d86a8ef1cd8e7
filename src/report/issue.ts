import type { Moment } from '../client/history.js';
import { describeGate, type GateReport } from '../domain/evidence/gate.js';
import { describeProof } from '../domain/evidence/proof.js';
import {
  DIMENSIONS,
  describeVerdict,
  dimensionScore,
  placeOf,
  type Review,
  scoreOf,
} from '../domain/evidence/review.js';
import { describeAnswer } from '../domain/evidence/summary.js';
import type { Entry } from '../domain/journal/entry.js';
import type { IssueView } from '../domain/loop/view.js';
import { chartSvg } from '../domain/text/chart.js';
import { duration } from '../domain/text/text.js';
import { browserSections } from './browser.js';
import { badge, type Content, Html, html, link, section, table } from './html.js';
import { page } from './page.js';
import { costByAgent, diffSection, SCORE_CHART, timeline } from './sections.js';

type Reviewed = Extract<Entry, { type: 'review' }>;

function scoreChart(reviews: Reviewed[]): Content {
  const points = reviews.map(({ round, agent, review, verdict }) => ({
    x: round,
    y: scoreOf(review),
    kept: true,
    title: `${agent}: ${scoreOf(review)}, ${verdict.kind}`,
  }));
  const legend = { kept: 'review', other: '', missing: '' };
  return points.length > 0 && new Html(chartSvg({ ...SCORE_CHART, xLabel: 'round', points, legend }));
}

function findingsOf({ round, agent, review, verdict }: Reviewed): Content {
  const rows = review.findings.map((finding) => [
    badge(finding.severity),
    finding.dimension,
    placeOf(finding),
    finding.problem,
    finding.fix,
  ]);
  const dimensions = DIMENSIONS.map((dimension) => `${dimension} ${dimensionScore(review, dimension)}`).join(' · ');

  return html`<h3>Round ${round}, ${agent}: ${scoreOf(review)}, ${describeVerdict(verdict)}</h3><p>${dimensions}</p>
${table(['Severity', 'Dimension', 'Where', 'Problem', 'Fix'], rows) || html`<p>No findings.</p>`}`;
}

function gateOutput(round: number, report: GateReport): Content {
  const runs = report.runs.map(
    ({ passed, name, command, durationMs, output }) =>
      html`<p>${badge(passed ? 'passed' : 'failed')} ${name}: <code>${command}</code> in ${duration(durationMs)}</p>${output && html`<pre>${output}</pre>`}`,
  );
  const others = [
    ...report.runs.flatMap(({ failures = [] }) => failures),
    ...report.doubts.map(({ summary }) => summary),
    ...report.objections,
  ].map((text) => html`<pre>${text}</pre>`);
  return html`<details><summary>Round ${round}: ${describeGate(report)}</summary>${runs}${others}</details>`;
}

function evidenceSections(view: IssueView, gate: GateReport | undefined, reviews: Reviewed[]): Content[] {
  const folded = (text = '') => text && html`<details><summary>Show</summary><pre>${text}</pre></details>`;
  const doubts = view.doubts.map((doubt) => {
    const detail = gate?.doubts.find(({ summary }) => summary === doubt.summary)?.detail;
    return [doubt.id, doubt.summary, describeAnswer(doubt), folded(detail)];
  });
  const probes = reviews.flatMap(({ round, review }) =>
    review.probes.map(({ file, result, content, detail }) => [
      round,
      file,
      badge(result),
      folded(content),
      folded(detail),
    ]),
  );
  const proof = describeProof({ tests: view.proof, total: view.provenTests }).map((line) => [line]);
  return [
    section('Proof', table(['Fails without the change, and passes with it'], proof)),
    section('Doubts', table(['#', 'Doubt', 'Answer', 'Detail'], doubts)),
    section('Probes', table(['Round', 'Probe', 'Result', 'Text', 'Output'], probes)),
  ];
}

/** A doubt that a later round removed is a shortcut that was stopped, or a false alarm that was cleared up. */
function earlierDoubts(view: IssueView, gates: Extract<Entry, { type: 'gate' }>[]): Content {
  const raised = gates.flatMap(({ round, report }) => report.doubts.map(({ summary }) => ({ round, summary })));
  const rows = raised
    .filter(({ summary }, index) => raised.findIndex((each) => each.summary === summary) === index)
    .filter(({ summary }) => !view.doubts.some((doubt) => doubt.summary === summary))
    .map(({ round, summary }) => [round, summary]);
  return section('Doubts that the final change no longer raises', table(['Round', 'Doubt'], rows));
}

/** `carried` is the review of the kept work, which an earlier run may have paid for. */
export function issueReport(view: IssueView, moments: Moment[], diff: string | null, carried?: Review | null): string {
  const reviews = moments.flatMap(({ entry }) => (entry.type === 'review' ? [entry] : []));
  const gates = moments.flatMap(({ entry }) => (entry.type === 'gate' ? [entry] : []));
  // The kept commit need not be the last one judged.
  const deciding = reviews.findLast(({ review }) => scoreOf(review) === view.score);
  const keptGate = gates.findLast(({ commit }) => commit === (deciding?.commit ?? view.commit)) ?? gates.at(-1);
  const criteria = (deciding?.review ?? carried)?.criteria.map(({ id, text, met, evidence }) => [
    id,
    badge(met ? 'met' : 'not met'),
    text,
    evidence,
  ]);
  const facts: [string, Content][] = [
    ['Issue', view.issue],
    ['Branch', view.branch && `${view.branch} ${view.commit?.slice(0, 8) ?? ''}`],
    ['Change', link(view.changeUrl)],
    ['Gates', view.gates],
    ['Score', view.score],
    ['Rounds', view.rounds],
  ];
  return page(view, facts, [
    section('Criteria', table(['#', 'Verdict', 'Criterion', 'Evidence'], criteria ?? [])),
    section(
      'Choices that the issue left open',
      table(
        ['Choice'],
        view.decisions.map((decision) => [decision]),
      ),
    ),
    ...evidenceSections(view, keptGate?.report, reviews),
    earlierDoubts(view, gates),
    ...browserSections(view, { gate: keptGate?.report ?? null, review: deciding?.review ?? null }, gates),
    section('Score', scoreChart(reviews)),
    section('Findings by round', reviews.map(findingsOf)),
    section(
      'Gates',
      gates.map(({ round, report }) => gateOutput(round, report)),
    ),
    timeline(moments),
    costByAgent(moments),
    diffSection(diff),
  ]);
}
