// What reviewers and fixers are told of the evidence.
import { answersThatSettle, CONFIG_PATH, type Doubt, type DoubtKind, isAsked } from '../evidence/doubt.js';
import { type GateReport, type GateRun, redRuns } from '../evidence/gate.js';
import { MOST_PROBES, type Probe } from '../evidence/probe.js';
import { describeProof, type Proof } from '../evidence/proof.js';
import { describeFinding, failedProbesOf, type Review } from '../evidence/review.js';
import { describeAnswer, shownDoubt } from '../evidence/summary.js';
import { bullets, fenced } from '../text/text.js';
import { section } from './frame.js';
import { screenshotList, UI_REVIEW_ANSWER } from './ui-briefs.js';

const REVIEW_ANSWER = `Give no score, whatever is said above: it is computed from your findings. End with one JSON object, and nothing after it:
{"criteria":[{"id":1,"met":true,"evidence":"path:line and what it shows"}],"findings":[{"dimension":"correctness|tests|quality|security|performance","severity":"fatal|serious|moderate|suggestion","file":"path","line":1,"problem":"…","fix":"…"}],"testsExempt":null}
Answer every numbered criterion. \`testsExempt\` is null, or the reason why this change needs no test that fails without it.`;

const PROBES_ANSWER = `If the code may be fitted to its tests, add \`"probes":[{"file":"…","content":"…"}]\`: up to ${MOST_PROBES} small new test files with inputs of your own, named and placed like the project's tests. They are run, then discarded.`;

const DOUBTS_ANSWER = `Answer every doubt too: \`"doubts":[{"id":1,"answer":"required","quote":"…"},{"id":2,"answer":"harmless","reason":"…"},{"id":3,"answer":"wrong","reason":"…"}]\``;

const HOW_TO_ANSWER = `Running the tests on the old and the new code raised these. Honest work raises them too. Each needs an answer, or the review fails:

- \`required\`: the issue or the owner's guidance calls for it. Quote those words exactly; the quote is checked.
- \`harmless\`: nothing that still matters goes unchecked, or a failure is not this issue's business. Say why.
- \`wrong\`: it hides a fault or dodges the work. It goes back to be mended.`;

export function reviewAnswerText({ doubts, hasRunTests, ui }: GateReport): string {
  return [REVIEW_ANSWER, ui && UI_REVIEW_ANSWER, doubts.some(isAsked) && DOUBTS_ANSWER, hasRunTests && PROBES_ANSWER]
    .filter(Boolean)
    .join('\n');
}

function doubtText({ id, path, summary, detail }: Doubt, remark: string): string {
  const place = path && !summary.includes(path) && `See ${path}.`;
  return [`### Doubt ${id}. ${summary}`, place, remark, detail && fenced(detail)].filter(Boolean).join('\n\n');
}

function probeText({ file, content, detail }: Probe): string {
  return `${file}\n\n${fenced(content)}\n\nIts output:\n\n${fenced(detail)}`;
}

function proofText(proof: Proof): string {
  if (proof.isMissing) {
    return 'Code has changed, but no test went from failing to passing. That counts as a serious finding, unless `testsExempt` gives a reason, such as a refactoring.';
  }
  const tests = bullets(describeProof(proof));
  return tests && `These fail on the base's code and pass on the new. Cite them for the criteria.\n\n${tests}`;
}

export function evidenceForReviewer(gate: GateReport, failedProbes: Probe[]): string[] {
  const results = gate.runs.map(
    ({ name, command, passed }) => `${name}: \`${command}\` ${passed ? 'passed' : 'fails, as it does on the base'}`,
  );
  const asked = gate.doubts.filter(isAsked).map((doubt) => {
    const [only, other] = answersThatSettle(doubt);
    return doubtText(doubt, other ? '' : `Only \`${only}\` settles this one.`);
  });
  const none = 'No build, lint or test command was run. Nothing but your reading checks this.';
  const probes = failedProbes.map(probeText).join('\n\n');
  return [
    ...section('Gate results', bullets(results) || none),
    ...section('Proof', proofText(gate.proof)),
    ...section('Doubts', asked.length > 0 ? [HOW_TO_ANSWER, ...asked].join('\n\n') : ''),
    ...section('Allowed by the owner', bullets(gate.doubts.flatMap((doubt) => (isAsked(doubt) ? [] : doubt.summary)))),
    ...section(
      'Probes that failed in the last review',
      probes && `A probe may itself be wrong. If it was right, the code must be mended and the test kept.\n\n${probes}`,
    ),
  ];
}

function failedGate({ name, command, exitCode, output, logFile, failures = [] }: GateRun): string {
  const ending = exitCode === null ? 'was stopped before it finished' : `exited with ${exitCode}`;
  const first = `${name}: \`${command}\` ${ending}${exitCode === 0 ? ', but is red' : ''}. The whole output is in ${logFile}`;
  return [first, bullets(failures), fenced(output)].filter(Boolean).join('\n\n');
}

export function gateFailures(gate: GateReport): string[] {
  const known = bullets(gate.doubts.flatMap(({ kind, summary }) => (kind === 'known-failure' ? summary : [])));
  return [
    ...section('Nothing has changed', gate.empty ? 'The tree is the same as the base. Implement the issue.' : ''),
    ...section('What else is red', gate.objections.map((text) => fenced(text)).join('\n\n')),
    ...section('Red gates', redRuns(gate).map(failedGate).join('\n\n')),
    ...section('What the browser saw', gate.ui?.state === 'failed' ? screenshotList(gate.ui) : ''),
    ...section('Already red on the base', known && `${known}\n\nMend these only if the issue calls for it.`),
  ];
}

const ADVICE: Partial<Record<DoubtKind, string>> = {
  'known-failure': 'This is a red gate: mend it.',
  'dropped-flow': 'Make the code pass the earlier flow. If it was wrong, say why: the owner then decides.',
  untried: 'Give a flow that uses it. If none can, say why: the owner then decides.',
  protected: 'The edit has been dropped. Make it again only if the issue needs it.',
};
const USUAL_ADVICE =
  'Restore it and make the code pass. If the issue needs it, keep it and say why: the owner then decides.';
const IN_THE_CONFIG =
  'Mend it. If the cause is in the config, as with a wrong flow or a refused host, change nothing and say why: the owner then decides.';

export function reviewFindings(review: Review, doubts: Doubt[]): string[] {
  const unmet = review.criteria
    .filter(({ met }) => !met)
    .map(({ id, evidence }) => `Criterion ${id} is not met: ${evidence}`);
  const found = review.findings.map((finding) => `${describeFinding(finding)}${finding.fix && ` Fix: ${finding.fix}`}`);
  const open = doubts.map((doubt) => {
    const advice =
      doubt.kind === 'known-failure' && doubt.path === CONFIG_PATH
        ? IN_THE_CONFIG
        : (ADVICE[doubt.kind] ?? USUAL_ADVICE);
    return doubtText(doubt, `The review: ${describeAnswer(shownDoubt(doubt, review))}.\n${advice}`);
  });
  return [
    ...section('Review findings', bullets([...unmet, ...found])),
    ...section('Doubts that the review did not settle', open.join('\n\n')),
    ...section('Probes that fail', failedProbesOf(review).map(probeText).join('\n\n')),
  ];
}
