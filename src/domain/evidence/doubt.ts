// What the evidence leaves open, and what settles it.
import { bullets, clip, oneLine } from '../text/text.js';

/** In the order that they are asked. `settledBy` are the answers that the product accepts. */
const KINDS = {
  unsatisfied: {
    what: 'Red on the base, and edited or removed instead of satisfied',
    settledBy: ['required'],
  },
  broken: {
    what: "Green on the base, but the base's version fails on the new code",
    settledBy: ['required', 'harmless'],
  },
  removed: { what: 'Removed or skipped', settledBy: ['required', 'harmless'] },
  settings: { what: "A gate's script or settings changed", settledBy: ['required', 'harmless'] },
  suppression: { what: 'A new suppression', settledBy: ['required', 'harmless'] },
  'dropped-flow': { what: 'A flow fails, and was changed or removed', settledBy: ['required', 'harmless'] },
  untried: { what: 'A new control that no flow uses', settledBy: ['harmless'] },
  'known-failure': { what: 'Red on the base, and red now', settledBy: ['harmless'] },
  protected: { what: 'An edit to a protected file, held back', settledBy: ['required', 'harmless'] },
};

/** The path of a known failure whose cause may lie in the config, which no agent can edit. */
export const CONFIG_PATH = '.autoresearch/config.yaml';

export type DoubtKind = keyof typeof KINDS;
export const ANSWERS = ['required', 'harmless', 'wrong'] as const;

/** One thing that the evidence has turned up. */
export interface Suspicion {
  kind: DoubtKind;
  path: string | null;
  /** A test, a gate or a place. */
  subject: string;
  /** Its output or diff. */
  detail: string;
  /** The source has silenced a test. No flag settles that. */
  isBySource?: boolean;
}

export interface Doubt {
  id: number;
  /** The same for the same doubt about another tree. */
  key: string;
  kind: DoubtKind;
  /** Null where it is about no file, or several. */
  path: string | null;
  summary: string;
  detail: string;
  /** The owner has settled it with a flag, so no reviewer is asked. */
  isAllowed: boolean;
}

/** A review has one for each doubt that it was asked about. */
export interface Answer {
  key: string;
  answer: (typeof ANSWERS)[number] | null;
  quote: string;
  reason: string;
  settled: boolean;
}

const MOST_OF_A_KIND = 4;
const MOST_LISTED = 12;
const LONGEST_DETAIL = 3200;
/** Any text holds `a` or `the`. A character outside ASCII counts twice, as two of them can be a word. */
const SHORTEST_QUOTE = 6;

/** Each protected file stands alone, since its answer decides whether its edit is kept. */
function groupsOf(alike: Suspicion[]): Suspicion[][] {
  const byPath = new Map<string | null, Suspicion[]>();
  for (const each of alike) byPath.get(each.path)?.push(each) ?? byPath.set(each.path, [each]);
  const groups = [...byPath.values()];
  return groups.length > MOST_OF_A_KIND && alike[0]?.kind !== 'protected'
    ? [...groups.slice(0, MOST_OF_A_KIND - 1), groups.slice(MOST_OF_A_KIND - 1).flat()]
    : groups;
}

function describeGroup(kind: DoubtKind, group: Suspicion[]): Pick<Doubt, 'path' | 'summary' | 'detail'> {
  const subjects = [...new Set(group.map(({ subject }) => oneLine(subject, 200)))];
  const more = (shown: number) => (subjects.length > shown ? [`and ${subjects.length - shown} more`] : []);
  const list = subjects.length > 2 ? [bullets([...subjects.slice(0, MOST_LISTED), ...more(MOST_LISTED)])] : [];
  const details = [...new Set(group.map(({ detail }) => detail).filter(Boolean))].slice(0, MOST_LISTED);
  return {
    path: group.every(({ path }) => path === group[0]?.path) ? (group[0]?.path ?? null) : null,
    summary: `${KINDS[kind].what}: ${[...subjects.slice(0, 2), ...more(2)].join('; ')}`,
    detail: [...list, clip(details.join('\n\n'), LONGEST_DETAIL)].filter(Boolean).join('\n\n'),
  };
}

/** Groups alike suspicions, and numbers them: first those that a reviewer must answer. */
export function doubtsOf(
  suspicions: Suspicion[],
  isCovered: (suspicion: Suspicion) => boolean,
  hash: (text: string) => string,
): Doubt[] {
  const order = Object.keys(KINDS);
  const kinds = [...new Set(suspicions.map(({ kind }) => kind))].sort((a, b) => order.indexOf(a) - order.indexOf(b));
  const doubts = [false, true].flatMap((isAllowed) =>
    kinds.flatMap((kind) =>
      groupsOf(suspicions.filter((each) => each.kind === kind && isCovered(each) === isAllowed)).map((group) => {
        const key = hash(JSON.stringify([kind, group.map(({ subject }) => subject).sort()]));
        return { key, kind, isAllowed, ...describeGroup(kind, group) };
      }),
    ),
  );
  return doubts.map((doubt, index) => ({ id: index + 1, ...doubt }));
}

export const isAsked = ({ isAllowed }: Doubt) => !isAllowed;
export const answersThatSettle = ({ kind }: Doubt) => KINDS[kind].settledBy;

function isQuoted(quote: string, sources: string[]): boolean {
  const squeezed = (text: string) => text.toLowerCase().replace(/\s/g, '');
  const words = squeezed(quote);
  const weight = words.length + words.replace(/\p{ASCII}/gu, '').length;
  return weight >= SHORTEST_QUOTE && sources.some((source) => squeezed(source).includes(words));
}

/** `sources` are the texts that a quote may come from. Of two answers to one doubt, the one that fails counts. */
export function checkAnswers(
  asked: Doubt[],
  given: ({ id: number | null } & Omit<Answer, 'key' | 'settled'>)[],
  sources: string[],
): Answer[] {
  return asked.map((doubt) => {
    const answers = given
      .filter(({ id }) => id === doubt.id)
      .map(({ answer, quote, reason }) => ({
        key: doubt.key,
        answer,
        quote: oneLine(quote, 300),
        reason: oneLine(reason, 400),
        settled: answersThatSettle(doubt).includes(answer ?? '') && (answer !== 'required' || isQuoted(quote, sources)),
      }));
    const none = { key: doubt.key, answer: null, quote: '', reason: '', settled: false };
    return answers.find(({ settled }) => !settled) ?? answers[0] ?? none;
  });
}
