// A repository's template for the description of a change.
import { inertLines } from '../text/inert-text.js';
import { proseLines } from '../text/markdown.js';
import { blocksOf } from '../text/markdown-blocks.js';

/** What a template may ask for that a run can tell. */
export type Topic = 'issue' | 'summary' | 'testing';

export const LONGEST_TEMPLATE = 20_000;

const PATHS = [
  /^\.(github|gitea|forgejo)\/pull_request_template(\.md|\.txt)?$/i,
  /^\.gitlab\/merge_request_templates\/default\.md$/i,
  /^(docs\/)?pull_request_template(\.md|\.txt)?$/i,
];
/** The first that fits a heading counts. */
const HEADINGS: [Topic | null, RegExp][] = [
  [null, /checklist|\b(type|kind)s? of\b|breaking|screenshot|release note|changelog|user.facing|类型|清单/i],
  ['testing', /\btest(s|ed|ing)?\b|verif|validat|\bqa\b|测试|验证/i],
  ['summary', /summary|descri|overview|\bwhat\b|\bchanges?\b|描述|概述|变更|改动/i],
  ['issue', /\bissues?\b|ticket|related|motivation|context|\bwhy\b|\bfixes\b|关联|背景/i],
];

export function templateAmong(paths: string[]): string | null {
  return PATHS.flatMap((pattern) => paths.find((path) => pattern.test(path)) ?? [])[0] ?? null;
}

/**
 * Puts each answer under the first heading that asks for it. Boxes stay as they are, since a tick would be a claim in
 * the owner's name. An example such as `Fixes #123` must not act.
 */
export function filledIn(template: string, answers: Partial<Record<Topic, string>>): string {
  const text = inertLines(template.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
  const left = { ...answers };
  const pieces: string[] = [];
  let taken = 0;
  for (const block of blocksOf(text)) {
    if (block.type !== 'heading' && !(block.type === 'paragraph' && /^\*\*[^*\n]+\*\*:?$/.test(block.text))) continue;
    const [topic] = HEADINGS.find(([, words]) => words.test(proseLines(block).join(' '))) ?? [];
    if (!topic || !left[topic]) continue;
    pieces.push(text.slice(taken, block.end), `\n\n${left[topic]}\n`);
    taken = block.end;
    delete left[topic];
  }
  return [...pieces, text.slice(taken)].join('').trim();
}
