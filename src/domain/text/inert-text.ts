// Text by agents and by an issue's author is published under the user's name, where it must do nothing.
import { oneLine } from './text.js';

const REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?#\d|GH-\d|https?://\S+/(?:issues|pulls?|work_items)/\d`;
const KEYWORD = String.raw`(?<![a-z])(?:(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|(?:implement|reopen)(?:s|ed|ing)?)[\s:*_\x60]*(?:issues?\s+)?`;
/** GitLab also acts on `closes issue #1`. At the start too, because what is put before the text may be a keyword, as `fix: ` is. */
const CLOSING = new RegExp(`(^|${KEYWORD})(?=${REFERENCE})`, 'gi');
const MENTION = /(?<![a-z\d])@(?=\w)/gi;
const SKIP_CI = /\[((?:skip|no)[ _-]\w+|\w+[ _-]skip)\]|\*{3}(NO_CI)\*{3}/gi;
const IN_CHECKOUT = /(?<![\w/.:-])(?:file:\/\/)?\/[^\s'"`()]*\/runs\/[^\s/]+\/[^\s/]+\//g;
const ON_MACHINE =
  /(?<![\w/.:-])(?:file:\/\/)?\/(?:home|Users|root|tmp|private|var|opt|mnt|Volumes|work(?:spaces?)?)\/(?:[^\s/'"`()]+\/)*/g;
const CODE_SPAN = /(?<!`)(`[^`]+`)(?!`)/;

/** One line for a title or a commit subject. It closes no issue, mentions nobody and does not turn CI off. */
export function inertTitle(title: string, limit = 200): string {
  const line = oneLine(title.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' '), limit);
  return oneLine(inertLines(line).replace(MENTION, '@\u200b'), limit);
}

/** The project's own text, with its markup and its mentions. It closes no issue and does not turn CI off. */
export function inertLines(text: string): string {
  return text.replace(CLOSING, (lead) => `${lead}${/\S$/.test(lead) ? ' ' : ''}ticket `).replace(SKIP_CI, '($1$2)');
}

function withoutLocalPaths(text: string): string {
  return text.replace(IN_CHECKOUT, '').replace(ON_MACHINE, '…/');
}

/** One line of Markdown that is safe in a list item or a table cell. Only its code spans remain markup. */
export function inertMarkdown(text: string, limit: number): string {
  return inertTitle(withoutLocalPaths(text.slice(0, limit * 4)), limit)
    .split(CODE_SPAN)
    .map((part, index) => part.replace(index % 2 ? /\\*\|/g : /[\\`*_~[\]<>&|$]/g, (found) => `\\${found.at(-1)}`))
    .join('')
    .replace(/^(\d*)([#+.)=-])/, '$1\\$2');
}

export function inertCode(text: string, limit: number): string {
  const line = inertTitle(withoutLocalPaths(text), limit).replaceAll('`', "'");
  return line && `\`${line.replace(/\\*\|/g, '\\|')}\``;
}
