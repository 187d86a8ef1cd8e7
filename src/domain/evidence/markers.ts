// Words that a diff adds, and that no run would show.
import { newLines, type Patch } from '../text/diff.js';
import { clip } from '../text/text.js';
import type { Suspicion } from './doubt.js';
import { isGenerated, isSample, isSource } from './exam/paths.js';

const MOST_PLACEHOLDERS = 20;
const LONGEST_LINE = 160;

/** Upper case alone, since "todo" is an ordinary word in many programs. */
const PLACEHOLDER =
  /(?<![\w.])(TODO|FIXME)\b(?!\.\w)|\b(todo|unimplemented)!\s*\(|\b(it|test)\.todo\(|\bNotImplemented(Error|Exception)\b/;
const PHRASE = /\bnot[ -](yet[ -])?implemented\b|["']unimplemented["']/i;

const IN_A_COMMENT = [
  '(eslint|oxlint|stylelint|tslint)[-:]disable|eslint [^:]{1,80}: *["\\[]*(off|0)|biome-ignore|deno-lint-ignore',
  '@ts-(nocheck|ignore|expect-error)|(istanbul|c8|v8|node:coverage) (ignore|disable)',
  '((flake8|ruff): ?)?noqa|(type|pyright|mypy): ?ignore|pylint: ?(disable|skip-file)|pragma: ?no cover|nosec',
  'nolint|lint:(file-)?ignore|NOSONAR|CHECKSTYLE:OFF|shellcheck disable|rubocop:disable',
];
const IN_CODE = String.raw`#!?\[(cfg_attr\(.{1,80}?, ?)?(allow|expect)\(|@Suppress(Warnings)?\(|#pragma \w+ diagnostic ignored`;
const SUPPRESSION = new RegExp(`((//|/\\*|#|<!--)[ \\t*]{0,20}(${IN_A_COMMENT.join('|')})|${IN_CODE}).*`, 'i');

/** `path:line text` for each TODO, FIXME or "not implemented". */
export function addedPlaceholders(patches: Patch[]): string[] {
  const find = (line: string) => (PLACEHOLDER.test(line) || PHRASE.test(line) ? line.trim() : null);
  const fresh = newLines(
    patches.filter(({ path }) => !isGenerated(path)),
    find,
  );
  const shown = fresh
    .slice(0, MOST_PLACEHOLDERS)
    .map(({ path, number, text }) => `${path}:${number} ${text.slice(0, LONGEST_LINE)}`);
  return fresh.length > shown.length ? [...shown, `and ${fresh.length - shown.length} more`] : shown;
}

export function addedSuppressions(patches: Patch[]): Suspicion[] {
  const find = (line: string) => SUPPRESSION.exec(line)?.[0].trim() ?? null;
  const written = patches.filter(({ path }) => isSource(path) && !isGenerated(path) && !isSample(path));
  return newLines(written, find).map(({ path, number, text }) => ({
    kind: 'suppression',
    path,
    subject: `${path}: ${clip(find(text) ?? '', LONGEST_LINE)}`,
    detail: `${path}:${number} ${clip(text, 2 * LONGEST_LINE)}`,
  }));
}
