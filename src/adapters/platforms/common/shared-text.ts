// People edit a change's title, text, target and draft state too. Hidden marks in the text tell which are still ours.
import { filledIn, type Topic } from '../../../domain/delivery/template.js';
import { clip, oneLine } from '../../../domain/text/text.js';
import { digest } from '../../../system/digest.js';
import type { Proposal } from './forge.js';

export interface ChangeText {
  /** Without any prefix that makes it a draft. */
  title: string;
  body: string;
  target: string;
  isDraft: boolean;
}

const DRAFT_PREFIX = /^\s*(?:(?:\[(?:wip|draft)\]|\((?:wip|draft)\)|(?:wip|draft):)\s*)+/i;
const PART = /<!-- autoresearch:(\w+) (\w{12}) -->((?:(?!<!-- autoresearch:)[\s\S])*)<!-- autoresearch:end -->/g;
const OURS = /\s*<!-- autoresearch:set title=(\w{12}) target=(\w{12}) draft=(yes|no) -->/;
const TOPICS: Topic[] = ['issue', 'summary', 'testing'];
/** What the marks of the report, and of what we set, take. */
const MARKS_LENGTH = 200;

/** An edit in a browser changes line ends and trailing space throughout. */
const hashOf = (text: string) => digest(oneLine(text), 12);
const partOf = (name: string, text: string) =>
  `<!-- autoresearch:${name} ${hashOf(text)} -->\n\n${text}\n\n<!-- autoresearch:end -->`;

/** A title as a forge has it. A prefix makes a draft on every forge, whether that forge knows it or not. */
export function readTitle(typed: string, isDraft = false): Pick<ChangeText, 'title' | 'isDraft'> {
  return { title: typed.replace(DRAFT_PREFIX, ''), isDraft: isDraft || DRAFT_PREFIX.test(typed) };
}

/** For a forge on which only a prefix makes a draft. */
export function titleWith(prefix: string, { title, isDraft }: ChangeText): string {
  return isDraft ? `${prefix}: ${title}` : title;
}

export function hasPersonsTitle({ title, body }: ChangeText): boolean {
  const [, ours] = OURS.exec(body) ?? [];
  return ours !== undefined && ours !== hashOf(title);
}

function bodyAfter(now: string | undefined, { template, answers = {}, body }: Proposal, limit: number): string {
  const marked = Object.fromEntries(Object.entries(answers).map(([topic, text]) => [topic, partOf(topic, text)]));
  const start = now ?? (template && template.length < limit / 2 ? filledIn(template, marked) : '');
  const slot = '\0';
  const theirs = start
    .replace(OURS, '')
    .replaceAll(slot, '')
    .replace(PART, (whole, name: string, hash: string, text: string) => {
      // A part that a person has edited is theirs from then on.
      if (hash !== hashOf(text)) return text.trim();
      const topic = TOPICS.find((each) => each === name);
      return topic ? (marked[topic] ?? whole) : slot;
    });
  const room = limit - theirs.length - MARKS_LENGTH;
  const report = room > 0 ? partOf('report', clip(body, room)) : '';
  const [before = '', ...after] = theirs.split(slot);
  return (after.length > 0 ? before + report + after.join('') : `${before.trimEnd()}\n\n${report}`).trim();
}

/** What a change is to have, given what it has `now`. Null is a change that is still to be opened. */
export function textFor(proposal: Proposal, now: ChangeText | null, limit: number): ChangeText {
  const [, setTitle, setTarget, setDraft] = OURS.exec(now?.body ?? '') ?? [];
  const ours = readTitle(proposal.title).title;
  const title = now && setTitle !== hashOf(now.title) ? now.title : ours;
  const target = now && [undefined, hashOf(proposal.target)].includes(setTarget) ? now.target : proposal.target;
  const isPersonsDraft = now?.isDraft === true && setDraft !== 'yes';
  const draft = proposal.draft && !isPersonsDraft ? 'yes' : 'no';
  const mark = `<!-- autoresearch:set title=${hashOf(ours)} target=${hashOf(proposal.target)} draft=${draft} -->`;
  const body = `${bodyAfter(now?.body, proposal, limit)}\n\n${mark}`;
  // With no room for the mark, the text is all a person's.
  return {
    title,
    target,
    isDraft: proposal.draft || isPersonsDraft,
    body: now && body.length > limit ? now.body : body,
  };
}
