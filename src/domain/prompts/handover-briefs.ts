// How agents hand work over: to the next agent, to a reviewer, and to the owner.
import type { Revision } from '../loop/request.js';
import { bullets, fenced } from '../text/text.js';
import { section } from './frame.js';

const ANSWER = `End with one JSON object, and nothing after it. Any field may be left out:
{"outcome":"done","summary":"…","commit":"…","decisions":["…"]}

- \`outcome\` is \`done\`, or one of these:
  - \`question\`: only the owner can settle something. The issue contradicts itself or a test, cannot be met honestly, or leaves open a choice that would be costly to get wrong. Asking is then the right result, and far better than a forced pass. The run stops until the owner answers, and your edits are kept. Make small choices yourself.
  - \`already-done\`: the code met the whole issue before any work on it. Change nothing; the gates and a reviewer will check.
- \`summary\` is one short paragraph for whoever comes next: what you changed, the names that later work will use, and anything left undone. With \`question\` it is the question, with the options that you see. With \`already-done\` it names the code and tests that show it.
- \`decisions\` are the choices that the issue left open and that its owner would want to know of, one sentence each.
- \`commit\` is the subject line for the whole change, in the style of this repository's log.`;

export function handoverAnswerText({ subject }: { subject?: string }, log: string[]): string {
  const sofar = subject ? ` So far it is "${subject}"; give another only if that no longer fits.` : '';
  return `${ANSWER}${sofar}${log.length > 0 ? ` The latest there are:\n\n${fenced(log.join('\n'))}` : ''}`;
}

export function revisionForWriter(revision: Revision | undefined): string[] {
  if (!revision) return [];
  const { text, question, left } = revision;
  const parts = [
    question
      ? `The last run stopped for the owner. ${question}\n\nThe owner answers:`
      : 'The owner has seen the result so far, and says:',
    fenced(text),
    'Act on that now, and keep the rest of the work. If you give `decisions`, give all that still hold: they replace the earlier ones.',
  ];
  return [
    ...section('Left from the last run', bullets(left)),
    ...section('What the owner wants now', parts.join('\n\n')),
  ];
}

export function alreadyDoneForReviewer(whyAlreadyDone: string | undefined): string[] {
  const task =
    'An agent says that the code meets this issue already, so there is no diff. Check each criterion against the code as it is. Report as findings only what the issue asks for and the code lacks.';
  return section('Nothing was changed', whyAlreadyDone ? `${task} Its words:\n\n${fenced(whyAlreadyDone)}` : task);
}
