import { oneLine } from '../text/text.js';

const CONVENTIONAL = /^(feat|fix|docs|refactor|perf|test|build|ci|chore|style|revert)(\([^)]*\))?!?: \S/;
const TYPES: [type: string, words: RegExp][] = [
  ['fix', /^(fix|bug|repair|correct)|\bbug\b|修复/i],
  ['docs', /^(docs?|document(ation)?)\b|^文档/i],
  ['refactor', /^refactor|^重构/i],
  ['perf', /^(perf(ormance)?|speed up|optimi[sz]e)\b|^性能/i],
  ['test', /^tests?\b|^测试/i],
];

/** A Conventional Commits subject from an issue's title and labels. */
export function commitSubject(title: string, labels: string[]): string {
  if (CONVENTIONAL.test(title)) return oneLine(title, 100);
  const [type] = TYPES.find(([, words]) => [title, ...labels].some((text) => words.test(text))) ?? ['feat'];
  return oneLine(`${type}: ${title}`, 100);
}
