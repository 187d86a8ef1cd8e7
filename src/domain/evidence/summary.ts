// The evidence about one tree, as results show it.
import { oneLine } from '../text/text.js';
import type { PlayedFlow, Screenshot } from '../ui/report.js';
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

export type ShownFlow = Omit<PlayedFlow, 'steps'>;

export interface ShownPicture extends Pick<Screenshot, 'name' | 'path'> {
  viewport: string | null;
  before: string | null;
}

/** These are fields of `--json`. */
export interface Evidence {
  proof: ProvingTest[];
  doubts: ShownDoubt[];
  probes: Omit<Probe, 'content' | 'played'>[];
  flows: ShownFlow[];
  pictures: ShownPicture[];
}

export const NO_EVIDENCE: Evidence = { proof: [], doubts: [], probes: [], flows: [], pictures: [] };

/** The review's probes that are flows. Those of earlier reviews were played on other trees. */
export const playedIn = (review: Judgement['review']) => review?.probes.flatMap(({ played }) => played ?? []) ?? [];

function provingProbes(review: Judgement['review']): ProvingTest[] {
  return playedIn(review)
    .filter(({ flow }) => flow.result === 'proof')
    .map(({ flow }) => ({ test: oneLine(`flow ${flow.name}`, 200), weak: false }));
}

/** How many tests and flows are proof, listed or not. */
export const provenTestsOf = ({ gate, review }: Judgement) => (gate?.proof.total ?? 0) + provingProbes(review).length;

export function shownDoubt(doubt: Doubt, review: Judgement['review']): ShownDoubt {
  const { id, kind, summary } = doubt;
  const { answer = null, quote = '', reason = '', settled = false } = answerTo(doubt, review) ?? {};
  const acceptedByOwner = doubt.isAllowed || review?.isApproved === true;
  return { id, kind, summary, answer, quote, reason, settled: settled || acceptedByOwner, acceptedByOwner };
}

export function shownPicture({ name, viewport, path, before }: Screenshot): ShownPicture {
  return { name, viewport: viewport ?? null, path, before: before ?? null };
}

export function evidenceOf({ gate, review }: Judgement): Evidence {
  const open = gate?.doubts ?? [];
  const released = (review?.held ?? [])
    .filter(
      (doubt) => gate && !open.some(({ key }) => key === doubt.key) && answerTo(doubt, review)?.answer !== 'wrong',
    )
    .map((doubt, index) => ({ ...doubt, id: open.length + index + 1, isAllowed: true }));
  const probes = [...(review?.probes ?? []), ...(review?.earlierProbes ?? [])];
  const played = playedIn(review);
  const flows = [...(gate?.ui?.flows ?? []), ...played.map(({ flow }) => flow)];
  const pictures = [...(gate?.ui?.screenshots ?? []), ...played.flatMap(({ screenshots }) => screenshots)];
  return {
    proof: [...(gate?.proof.tests ?? []), ...provingProbes(review)],
    doubts: [...open, ...released].map((doubt) => shownDoubt(doubt, review)),
    probes: probes.map(({ file, result, detail }) => ({ file, result, detail: oneLine(detail, 200) })),
    flows: flows.map(({ name, source, result, why }) => ({ name, source, result, why: why && oneLine(why, 400) })),
    pictures: pictures.map(shownPicture),
  };
}

export const FLOW_SOURCES: Record<ShownFlow['source'], string> = {
  config: 'from the config',
  issue: 'from the issue',
  agent: 'from an agent',
  dropped: 'changed or dropped by an agent',
  probe: "a reviewer's probe",
};

/** It leaves out why a flow failed. That quotes the page, which may be behind a login, so it is never published. */
export function describeFlow({ name, source, result }: ShownFlow): string {
  return `${oneLine(name, 200)} (${FLOW_SOURCES[source]}): ${result}`;
}

export function describeAnswer({ answer, quote, reason, settled, acceptedByOwner }: ShownDoubt): string {
  const words = [answer === 'required' && `"${quote}"`, reason].filter(Boolean).join(' ');
  const given = answer && `${answer}${words && `: ${words}`}`;
  if (acceptedByOwner) return given ? `accepted by the owner (${given})` : 'accepted by the owner';
  if (!given) return 'not answered';
  return settled || answer === 'wrong' ? given : `not settled (${given})`;
}
