import { BLANK_REPORT } from '../../src/domain/evidence/gate.js';
import { scoreOf } from '../../src/domain/evidence/review.js';
import { evidenceOf } from '../../src/domain/evidence/summary.js';
import { issueReport } from '../../src/report/issue.js';
import { summaryWith } from '../adapters/platforms/local/project.js';
import { finding } from '../support/scenario.js';

/** The report of a run with one round for each look, which kept the first. `text` fills every other part of it. */
export function reportOf(looks, { text = 'words', status = 'blocked', probes = [] } = {}) {
  const run = { name: 'ui', command: text, passed: false, durationMs: 1200, output: text.repeat(5) };
  const doubts = [{ id: 1, key: '1', kind: 'removed', summary: text, detail: text }];
  const reports = looks.map((ui) => ({ ...BLANK_REPORT, runs: [run], doubts, ui }));
  const criteria = [{ id: 1, text, met: false, evidence: text }];
  const review = {
    criteria,
    findings: [{ ...finding('correctness', 'serious', text), fix: text }],
    doubts: [],
    probes,
  };
  const entries = [
    ...reports.map((report, index) => ({ type: 'gate', label: text, round: index + 1, commit: `c${index}`, report })),
    { type: 'review', label: text, round: 1, agent: 'b', commit: 'c0', review, verdict: { kind: 'fail', why: text } },
  ];
  const view = {
    ...summaryWith({ run: text, title: text, reason: text, notes: [text], decisions: [text], commit: 'c0', status }),
    ...evidenceOf({ gate: reports[0], review }),
    score: scoreOf(review),
  };
  return issueReport(
    view,
    entries.map((entry) => ({ at: new Date(0), entry })),
    `+${text.repeat(5)}`,
  );
}
