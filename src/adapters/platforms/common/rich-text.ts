import { Marked } from 'marked';
import TurndownService from 'turndown';
import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { jsonIn } from '../../../system/json.js';

const TAGS = 'article|p|div|span|br|ul|ol|li|h[1-6]|table|pre|blockquote';
const STARTS_AS_HTML = new RegExp(`^\\s*<(?:${TAGS})[\\s/>]`, 'i');
const STARTS_ESCAPED = new RegExp(`^\\s*&(?:amp;)?lt;(?:${TAGS})(?:[\\s/]|&(?:amp;)?gt;)`, 'i');
const HAS_TAG = /<\/[a-z][a-z\d]*>|<(?:br|img|input|p|li)[\s/>]/i;
const NEEDS_NO_END = /^(?:br|hr|img|input|col|p|li|t[rdh])$/i;
const UNSEEN = /display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?![.\d])/i;
const MOST_ELEMENTS = 20_000;
const DEEPEST = 200;
const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const editorSchema = z.object({ htmlValue: z.string() });

interface Element {
  getAttribute(name: string): string | null;
}

const numbers = new WeakMap<object, number>();

/** Items are converted in order, so each counts on from the one before. */
function numberOf(item: { previousElementSibling: object | null }): number {
  const number = (numbers.get(item.previousElementSibling ?? item) ?? 0) + 1;
  numbers.set(item, number);
  return number;
}

/** Editors that draw their own boxes keep the state on the item or on its list. */
function boxOf(item: Element, list: Element | null): string {
  const state =
    item.getAttribute('data-checked') ?? item.getAttribute('data-list') ?? list?.getAttribute('data-checked');
  if (state === 'true' || state === 'checked') return '[x] ';
  return state === 'false' || state === 'unchecked' ? '[ ] ' : '';
}

const turndown = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced' })
  .remove(['script', 'style'])
  .addRule('checkbox', {
    filter: (node) => node.nodeName === 'INPUT' && node.getAttribute('type') === 'checkbox',
    replacement: (_, node) => (node.hasAttribute('checked') ? '[x] ' : '[ ] '),
  })
  .addRule('item', {
    filter: 'li',
    replacement(content, node) {
      const list = node.parentElement;
      const marker = list?.nodeName === 'OL' ? `${numberOf(node)}. ` : '- ';
      const text = content.trim().replace(/^(\[[ x]\])\s+/, '$1 ');
      const box = /^\[[ x]\]/.test(text) ? '' : boxOf(node, list);
      return `${marker}${box}${text.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)}\n`;
    },
  })
  .addRule('cell', { filter: ['td', 'th'], replacement: (content) => ` ${content.trim().replace(/\s*\n\s*/g, ' ')} |` })
  .addRule('row', { filter: 'tr', replacement: (content) => `\n|${content}\n` })
  .addRule('image', {
    filter: (node) => node.nodeName === 'IMG' && /^data:/.test(node.getAttribute('src') ?? ''),
    replacement: () => '(an image)',
  })
  .addRule('hidden', {
    filter: (node) => node.hasAttribute('hidden') || UNSEEN.test(node.getAttribute('style') ?? ''),
    replacement: () => '',
  });
// People type "- [ ]" and `snake_case` into rich editors and mean them. Only a tag could hide the lines after it.
turndown.escape = (text) => text.replace(/^</, '\\<');

const marked = new Marked({
  renderer: {
    html: ({ text }) => escapeHtml(text),
    image: ({ text }) => escapeHtml(text),
    link({ href, tokens }) {
      return /^https?:\/\//i.test(href) ? false : this.parser.parseInline(tokens);
    },
  },
});

export function escapeHtml(text: string): string {
  return Object.entries(ENTITIES).reduce((escaped, [sign, entity]) => escaped.replaceAll(sign, entity), text);
}

function unescapeHtml(text: string): string {
  return Object.entries(ENTITIES).reduceRight((plain, [sign, entity]) => plain.replaceAll(entity, sign), text);
}

/** The converter's time grows with the square of both the number of elements and their depth. */
function requireReadable(html: string): void {
  let [elements, depth] = [0, 0];
  for (const [, slash, name = ''] of html.matchAll(/<(\/?)([a-z][a-z\d]*)/gi)) {
    if (!slash) elements++;
    if (!NEEDS_NO_END.test(name)) depth = Math.max(0, depth + (slash ? -1 : 1));
    if (elements <= MOST_ELEMENTS && depth <= DEEPEST) continue;
    throw new UserError({
      cause: `An issue's rich text has more than ${MOST_ELEMENTS} elements, or nests them more than ${DEEPEST} deep.`,
      fix: 'Put long logs in a code block, or attach them as files.',
    });
  }
}

/** For a field that holds HTML, which may have been escaped again on its way, or be plain text after all. */
export function markdownOfHtml(html: string): string {
  if (STARTS_ESCAPED.test(html)) return markdownOfHtml(unescapeHtml(html));
  if (!HAS_TAG.test(html)) return unescapeHtml(html).trim();
  requireReadable(html);
  return turndown.turndown(html).replaceAll('\u00a0', ' ');
}

/** For a field that holds Markdown, HTML, or an editor's JSON around HTML, whatever its declared format says. */
export function markdownOfRichText(text: string): string {
  const wrapped = editorSchema.safeParse(jsonIn(text)).data?.htmlValue;
  if (wrapped !== undefined) return markdownOfHtml(wrapped);
  return STARTS_AS_HTML.test(text) ? markdownOfHtml(text) : text.trim();
}

/** No tag in the Markdown comes through, no image is loaded, and only web addresses are links. */
export function htmlOfMarkdown(markdown: string): string {
  return marked.parse(markdown, { async: false }).trim();
}
