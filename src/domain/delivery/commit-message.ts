import type { Issue } from '../issue/issue.js';
import { inertTitle } from '../text/inert-text.js';
import { oneLine } from '../text/text.js';

const CONVENTIONAL = /^(feat|fix|docs|refactor|perf|test|build|ci|chore|style|revert)(\([^)]*\))?!?: \S/;
const TYPES: [type: string, words: RegExp][] = [
  ['fix', /^(fix|bug|repair|correct)|\bbug\b|修复/i],
  ['docs', /^(docs?|document(ation)?)\b|^文档/i],
  ['refactor', /^refactor|^重构/i],
  ['perf', /^(perf(ormance)?|speed up|optimi[sz]e)\b|^性能/i],
  ['test', /^tests?\b|^测试/i],
];

/** What a change's commit message is made from, besides its issue. */
export interface Naming {
  /** The same for every version of one change. */
  series: string;
  subject?: string;
}

/** A Conventional Commits subject from an issue's title and labels. It does nothing when it is pushed. */
export function commitSubject(title: string, labels: string[]): string {
  if (CONVENTIONAL.test(title)) return inertTitle(title, 100);
  const [type] = TYPES.find(([, words]) => [title, ...labels].some((text) => words.test(text))) ?? ['feat'];
  return inertTitle(`${type}: ${title}`, 100);
}

/** `subject` is the one that an agent gave, if any did. */
export function subjectFor({ title, labels }: Pick<Issue, 'title' | 'labels'>, subject?: string): string {
  return subject ? inertTitle(subject, 100) : commitSubject(title, labels);
}

/** The message, and then the same with its subject as commitlint's usual rules want it. */
export function wordingsOf(message: string): string[] {
  const [subject = '', ...rest] = message.split('\n');
  const lowered = subject.replace(/: \S+/, (firstWord) => firstWord.toLowerCase());
  return [...new Set([subject, oneLine(lowered, 72).replace(/\.+$/, '')])].map((line) => [line, ...rest].join('\n'));
}

export function experimentSubject(hypothesis: string): string {
  return inertTitle(`experiment: ${hypothesis}`, 400);
}
