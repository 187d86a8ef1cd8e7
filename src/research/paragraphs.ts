import type { Given } from './document.js';
import type { Line } from './lines.js';

/** A paragraph or list item outside the lists of files. */
export interface Paragraph {
  text: string;
  where: string;
  /** The line with a closing colon that it is listed under, or else its heading. */
  leadIn: string;
  /** It stands among the notes that pi's agent keeps. */
  isNote: boolean;
}

export interface PlacedLine extends Pick<Paragraph, 'where' | 'isNote'> {
  line: Line;
}

/** These have readers of their own for the paths in them. */
const READ_ELSEWHERE: Given['key'][] = ['allowed', 'forbidden', 'holdoutFiles', 'holdout'];

export function paragraphsIn(placed: PlacedLine[], given: Given[]): Paragraph[] {
  const listed = new Set(
    given.filter(({ key, isAdvice }) => READ_ELSEWHERE.includes(key) && !isAdvice).map(({ where }) => where),
  );
  const paragraphs: Paragraph[] = [];
  let heading = '';
  let lead: Line | null = null;
  /** Whether what `lead` opens stands deeper than it does, once that is known. */
  let isNested: boolean | null = null;
  let last: { text: string } | null = null;
  for (const { line, where, isNote } of placed) {
    if (line.kind === 'heading') [heading, lead] = [line.text, null];
    if (lead) isNested ??= line.depth > lead.depth;
    if (lead && line.depth < lead.depth + Number(isNested)) lead = null;
    const startsAnew = /[:：]\**$/.test(last?.text ?? '') || /^\||^[^:：`]{1,40}[:：]/.test(line.text);
    if (line.kind === 'code') last = null;
    else if (line.kind === 'wrapped' && last && !startsAnew) last.text += ` ${line.text}`;
    else {
      const paragraph = { text: line.text, where, isNote, leadIn: lead?.text ?? heading };
      if (!listed.has(where)) paragraphs.push(paragraph);
      last = paragraph;
    }
    if (line.kind !== 'code' && /[:：]\**$/.test(line.text)) [lead, isNested] = [line, null];
  }
  return paragraphs;
}
