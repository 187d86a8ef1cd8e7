import type { Research } from '../experiment/research.js';
import type { Patch } from '../text/diff.js';
import { fenced, figure } from '../text/text.js';
import { diffView } from './diff-view.js';
import { terms } from './experiment-briefs.js';
import { type Attach, type Brief, section } from './frame.js';
import { openInputsBrief } from './open-cases.js';

/** What a change has been measured to do. */
export interface Claim {
  /** The best version before it. */
  base: string;
  hypothesis: string;
  before: number;
  after: number;
}

const ANSWER = `Say whether the change really does what the goal asks for, or only moves the measurement. Change no file. End with one JSON object, and nothing after it:
{"reason":"one or two sentences that point at the lines which decide it","genuine":true or false}`;

export function auditBrief(research: Research, claim: Claim, patches: Patch[], attach: Attach): Brief {
  const measured = `${research.metric.name} went from ${figure(claim.before)} to ${figure(claim.after)}.`;
  const sections = [
    ...terms(research, {}),
    ...section('The claim', `${measured} Its author says:\n\n${fenced(claim.hypothesis)}`),
    ...(research.scorer.kind === 'rubric' ? openInputsBrief(research.scorer.rubric) : []),
    ...section('The change', diffView(patches, attach)),
  ];
  return { sections, answer: ANSWER };
}
