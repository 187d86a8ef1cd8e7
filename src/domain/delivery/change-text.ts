import type { GateReport } from '../evidence/gate.js';
import { describeProbe } from '../evidence/probe.js';
import { describeProof } from '../evidence/proof.js';
import { DIMENSIONS, describeFinding, dimensionScore, type Review, scoreOf, WEIGHTS } from '../evidence/review.js';
import { describeAnswer, type Evidence, evidenceOf, FLOW_SOURCES, provenTestsOf } from '../evidence/summary.js';
import type { Issue } from '../issue/issue.js';
import type { RunSummary } from '../run/result.js';
import { describeSpend } from '../run/spend.js';
import { inertCode, inertMarkdown } from '../text/inert-text.js';
import { bullets, clip, count, duration } from '../text/text.js';
import type { ChangeFacts } from './change.js';
import { publicNotes } from './public-text.js';
import type { Topic } from './template.js';

/** How many entries a list may have, and how long each may be. */
interface Room {
  entries: number;
  width: number;
}

const ROOMS: Room[] = [
  { entries: 50, width: 600 },
  { entries: 25, width: 240 },
  { entries: 10, width: 120 },
  { entries: 3, width: 60 },
  { entries: 1, width: 60 },
];
const MOST_FILES = 20;
const DECISIONS = 'Choices that the issue left open';

/** Lists and quotations give way first, so that every section survives a small limit. */
function fitted(limit: number, write: (room: Room) => string[]): string {
  let text = '';
  for (const room of ROOMS) {
    text = write(room).filter(Boolean).join('\n\n');
    if (text.length <= limit) break;
  }
  return clip(text, limit);
}

function section(title: string, ...parts: string[]): string {
  return parts.some(Boolean) ? [`### ${title}`, ...parts.filter(Boolean)].join('\n\n') : '';
}

function list(lines: string[], { entries, width }: Room): string {
  const rest = lines.length > entries ? [`and ${lines.length - entries} more`] : [];
  return bullets([...lines.slice(0, entries).map((line) => inertMarkdown(line, width)), ...rest]);
}

function table(head: string[], rows: string[][], most: number): string {
  const lines = [head, head.map(() => '---'), ...rows.slice(0, most)].map((cells) => `| ${cells.join(' | ')} |`);
  return lines.join('\n') + (rows.length > most ? `\n\n${count(rows.length - most, 'more row')} left out.` : '');
}

function filesLine(files: string[], { entries, width }: Room): string {
  const shown = files.slice(0, Math.min(entries, MOST_FILES)).map((file) => inertCode(file, width));
  const rest = files.length > shown.length ? ` and ${files.length - shown.length} more` : '';
  return files.length > 0 ? `${count(files.length, 'file')}: ${shown.join(', ')}${rest}` : '';
}

function criteriaTable(issue: Issue, review: Review | null, { entries, width }: Room): string {
  const visual = review?.criteria.filter(({ id }) => id > issue.criteria.length) ?? [];
  const rows = [...issue.criteria, ...visual].map(({ id, text }) => {
    const answer = review?.criteria.find((each) => each.id === id);
    const verdict = answer?.met ? 'yes' : '**no**';
    return [
      inertMarkdown(text, width),
      answer ? verdict : 'not reviewed',
      inertMarkdown(answer?.evidence ?? '', width),
    ];
  });
  return rows.length > 0 ? table(['Criterion', 'Met', 'Evidence'], rows, entries) : 'The issue lists none.';
}

function gatesTable(gate: GateReport | null, { entries, width }: Room): string {
  if (!gate?.runs.length) return 'No gate command was run, so nothing was built or tested.';
  const rows = gate.runs.map(({ name, command, passed, isKnownFailure, durationMs }) => [
    inertMarkdown(name, width),
    inertCode(command, width),
    `${passed ? 'passed' : `**failed**${isKnownFailure ? ', as on the base,' : ''}`} in ${duration(durationMs)}`,
  ]);
  if (gate.ui?.state === 'not checked') rows.push(['ui', '', '**not checked**']);
  return table(['Gate', 'Command', 'Result'], rows, entries);
}

function evidenceSections({ proof, doubts, probes, flows }: Evidence, total: number, room: Room): string[] {
  const rows = doubts.map((doubt) =>
    [doubt.summary, describeAnswer(doubt)].map((cell) => inertMarkdown(cell, room.width)),
  );
  const proving = list(describeProof({ tests: proof, total }), room);
  const played = flows.map(({ name, source, result }) => [
    inertMarkdown(name, room.width),
    FLOW_SOURCES[source],
    result === 'failed' ? '**failed**' : result,
  ]);
  return [
    section('Proof', proving && 'These fail without the change, and pass with it.', proving),
    section('In the browser', played.length > 0 ? table(['Flow', 'Source', 'Result'], played, room.entries) : ''),
    section('Doubts', rows.length > 0 ? table(['Doubt', 'Answer'], rows, room.entries) : ''),
    section('Probes', list(probes.map(describeProbe), room)),
  ];
}

function reviewSection(review: Review | null, room: Room): string {
  if (!review) return section('Review', 'This version has not been reviewed.');
  const head = DIMENSIONS.map((dimension) => `${dimension} (${WEIGHTS[dimension]}%)`);
  const scores = DIMENSIONS.map((dimension) => String(dimensionScore(review, dimension)));
  const exempt = review.testsExempt ? [`No tests needed: ${review.testsExempt}`] : [];
  const findings = list([...review.findings.map(describeFinding), ...exempt], room);
  return section(`Review: ${scoreOf(review)}/100`, table(head, [scores], 1), findings);
}

function effort(rounds: number, agents: string[], spend: string): string {
  const by = agents.length > 0 ? ` by ${inertMarkdown(agents.join(', '), 200)}` : '';
  return `${count(rounds, 'round')}${by}; ${spend}.`;
}

function issueLine({ id, title }: Issue, { width }: Room): string {
  return `For issue ${/^\d+$/.test(id) ? '#' : ''}${id}: ${inertMarkdown(title, width)}`;
}

/** Short answers for the headings of a repository's template. */
export function answersFor(issue: Issue, facts: ChangeFacts, files: string[]): Record<Topic, string> {
  const room = { entries: 5, width: 300 };
  return {
    issue: issueLine(issue, room),
    summary: [list(facts.account.filter(Boolean), room), filesLine(files, room)].filter(Boolean).join('\n\n'),
    testing: gatesTable(facts.gate, room),
  };
}

/** The description of a change, in Markdown. `files` are the changed paths. */
export function describeChange(issue: Issue, facts: ChangeFacts, files: string[], limit: number): string {
  return fitted(limit, (room) => [
    facts.unfinished === null ? '' : `**Not finished:** ${inertMarkdown(facts.unfinished, room.width)}`,
    issueLine(issue, room),
    section('Take note', list(publicNotes(facts.notes), room)),
    section('What changed', list(facts.account.filter(Boolean), room), filesLine(files, room)),
    section(DECISIONS, list(facts.decisions, room)),
    section('Acceptance criteria', criteriaTable(issue, facts.review, room)),
    section('Gates', gatesTable(facts.gate, room)),
    ...evidenceSections(evidenceOf(facts), provenTestsOf(facts), room),
    reviewSection(facts.review, room),
    `Made by autoresearch in ${effort(facts.rounds, facts.agents, describeSpend(facts.spend))}`,
  ]);
}

const HEADLINES = {
  completed: 'has finished',
  needs_human: 'needs a person',
  blocked: 'could not finish this issue',
  failed: 'failed',
  aborted: 'was stopped',
};
const GATES = {
  green: 'passed',
  red: 'failed',
  'known failures': 'failed, but only as on the base',
  none: 'none, so nothing was built or tested',
  'not run': 'not run',
};

/** The comment that tells an issue how a run ended, in Markdown. */
export function describeOutcome(summary: RunSummary, limit: number): string {
  const { status, changeUrl, score, next, publicReason } = summary;
  const reason = publicReason ?? summary.reason;
  const spend = `in the last run, ${describeSpend({ ...summary, costIsPartial: false })}`;
  return fitted(limit, (room) => [
    `**autoresearch ${HEADLINES[status]}** (${status})${reason ? `: ${inertMarkdown(reason, room.width * 4)}` : '.'}`,
    bullets([
      ...(changeUrl ? [`Change: ${changeUrl}`] : []),
      `Gates: ${GATES[summary.gates]}`,
      ...(score === null ? [] : [`Score: ${score}/100`]),
      effort(summary.rounds, summary.agents, spend),
    ]),
    ...(changeUrl ? [] : evidenceSections(summary, summary.provenTests, room)),
    section(DECISIONS, changeUrl ? '' : list(summary.decisions, room)),
    section('What is left', list(summary.left, room)),
    section('Take note', list(publicNotes(summary.notes), room)),
    publicReason
      ? `The details stay on the machine that ran it: ${inertCode(`autoresearch logs ${summary.issue}`, 200)}`
      : '',
    next ? `To go on from here: ${inertCode(next, 200)}` : '',
  ]);
}
