import { SHARED_HEADING } from '../issue/draft.js';
import { parseIssue } from '../issue/parse.js';
import { bullets, clip, fenced } from '../text/text.js';

/** One issue of a split, before any tracker has numbered it. */
export interface Piece {
  id: string;
  title: string;
  description: string;
  criteria: string[];
  /** Ids of other pieces. */
  dependsOn: string[];
  /** Ids of requirements. */
  covers: string[];
}

const CODE = /(^```[\s\S]*?^```|``(?:[^`]|`(?!`))+``|`[^`]+`)/m;
const MENTION = /(?<![\w/.])@\w(?:[\w/-]|\.(?=\w))*/g;
const CHECKBOX = /^([ \t]*(?:[-*+]|\d+[.)])[ \t]*)?\[[ xX]?\][ \t]+/gm;
const LONGEST_SHARED = 12_000;
const MARKER = /<!--\s*autoresearch:.*?-->/g;

/** `dependencies` are the tracker's ids. `shared` is from `sharedPart`. */
export function bodyOf(
  piece: Pick<Piece, 'description' | 'criteria' | 'covers'>,
  prd: string,
  dependencies: string[],
  shared = '',
) {
  const covers = piece.covers.length > 0 ? `, for ${piece.covers.join(', ')}` : '';
  return [
    `From \`${prd}\`${covers}.`,
    dependencies.length > 0 && `Depends on ${dependencies.map((id) => `#${id}`).join(', ')}.`,
    piece.description,
    '## Acceptance criteria',
    bullets(piece.criteria.map((text) => `[ ] ${text}`)),
    shared && `${SHARED_HEADING}\n\n${shared}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Whether the issue reader finds these criteria in it, and no other criterion, dependency or label. */
function readsBack(description: string, criteria: string[]): boolean {
  const issue = parseIssue('0', bodyOf({ description, criteria, covers: [] }, 'prd.md', []), 'title');
  const found = issue.criteria.map(({ text }) => text);
  const extras = issue.dependencies.length + issue.labels.length;
  return extras === 0 && issue.state === 'open' && found.join('\n') === criteria.join('\n');
}

/** Mentions become code, so that creating the issue notifies nobody. */
function inert(text: string): string {
  return text
    .replace(MARKER, '')
    .split(CODE)
    .map((part, index) => (index % 2 ? part : part.replace(MENTION, '`$&`').replace(CHECKBOX, '$1')))
    .join('')
    .trim();
}

/** A code span that the spans inside it cannot close. */
function asCode(text: string): string {
  const ticks = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [ticks, text, ticks].join(ticks.length > 1 ? ' ' : '');
}

/** A PRD's constraints and non-goals, in a form that adds no criterion or dependency to an issue. */
export function sharedPart(binding: string): string {
  const written = clip(inert(binding), LONGEST_SHARED);
  return readsBack(written, ['probe']) ? written : fenced(written, 'text');
}

/**
 * An agent's "depends on #2" or "requires FR-1" would be read as an issue of the tracker. Text that would be
 * misread is set as code, which the reader passes over. Null if even that does not help.
 */
export function readable(piece: Piece): Piece | null {
  const criteria = piece.criteria
    .map((text) => inert(text).replace(/\s+/g, ' '))
    .filter(Boolean)
    .map((text) => (readsBack('', [text]) ? text : asCode(text)));
  const written = inert(piece.description);
  const description = [written, fenced(written, 'text')].find((text) => readsBack(text, criteria));
  return description === undefined || criteria.length === 0 ? null : { ...piece, description, criteria };
}
