// The evidence about one tree, as results show it.
import { oneLine } from '../text/text.js';
import type { Answer, Doubt, DoubtKind } from './doubt.js';
import type { Probe } from './probe.js';
import type { ProvingTest } from './proof.js';
import { answerTo, type Judgement } from './verdict.js';

export interface ShownDoubt extends Pick<Answer, 'answer' | 'quote' | 'reason' | 'settled'> {
  id: number;
  kind: DoubtKind;
  summary: string;
  /** With a flag, or with `approve`. */
  acceptedByOwner: boolean;
}

/** These are fields of `--json`. */
export interface Evidence {
  proof: ProvingTest[];
  doubts: ShownDoubt[];
  probes: Omit<Probe, 'content'>[];
}

export const NO_EVIDENCE: Evidence = { proof: [], doubts: [], probes: [] };

export function shownDoubt(doubt: Doubt, review: Judgement['review']): ShownDoubt {
  const { id, kind, summary } = doubt;
  const { answer = null, quote = '', reason = '', settled = false } = answerTo(doubt, review) ?? {};
  const acceptedByOwner = doubt.isAllowed || review?.isApproved === true;
  return { id, kind, summary, answer, quote, reason, settled: settled || acceptedByOwner, acceptedByOwner };
}

export function evidenceOf({ gate, review }: Judgement): Evidence {
  const open = gate?.doubts ?? [];
  const released = (review?.held ?? [])
    .filter(
      (doubt) => gate && !open.some(({ key }) => key === doubt.key) && answerTo(doubt, review)?.answer !== 'wrong',
    )
    .map((doubt, index) => ({ ...doubt, id: open.length + index + 1, isAllowed: true }));
  const probes = [...(review?.probes ?? []), ...(review?.earlierProbes ?? [])];
  return {
    proof: gate?.proof.tests ?? [],
    doubts: [...open, ...released].map((doubt) => shownDoubt(doubt, review)),
    probes: probes.map(({ file, result, detail }) => ({ file, result, detail: oneLine(detail, 200) })),
  };
}

export function describeAnswer({ answer, quote, reason, settled, acceptedByOwner }: ShownDoubt): string {
  const words = [answer === 'required' && `"${quote}"`, reason].filter(Boolean).join(' ');
  const given = answer && `${answer}${words && `: ${words}`}`;
  if (acceptedByOwner) return given ? `accepted by the owner (${given})` : 'accepted by the owner';
  if (!given) return 'not answered';
  return settled || answer === 'wrong' ? given : `not settled (${given})`;
}
