import type { Row } from '../../domain/experiment/research.js';

const NAMES: [keyof Row, RegExp][] = [
  ['iteration', /^(#|iter(ation)?|no\.?|n|round|run|exp(eriment)?|迭代|轮次|序号)$/],
  ['commit', /^(commit( hash| sha)?|sha|hash|提交)$/],
  ['metric', /^(metric( value)?|score|value|指标|分数|得分)$/],
  ['delta', /^(delta( \w+)?|δ|diff|变化|差值)$/],
  ['status', /^(status|result|decision|outcome|kept|状态|结果)$/],
  ['description', /^(description|change|hypothesis|idea|summary|描述|改动|变更|假设)$/],
  ['timestamp', /^(timestamp|date|time|when|时间|时间戳|日期)$/],
  ['notes', /^(notes?|comments?|remarks?|备注)$/],
];

const HELD_OUT = /h[eo]ld[\s_-]?out|留出/i;

const plain = (name: string) =>
  name
    .toLowerCase()
    .replace(/[*`]|[(（][^(（]*[)）]/g, '')
    .replace(/[\s_-]+/g, ' ')
    .trim();

/** What each column of a table holds; null where it is a person's own. */
export function fieldsOf(header: string[], metric: string): (keyof Row | null)[] {
  // Agents are told an earlier tool's rows, so a column such as `score (holdout)` must not pass for the metric.
  const names = header.map((name) => (HELD_OUT.test(name) && name !== metric ? '' : plain(name)));
  const named = names.indexOf(plain(metric));
  const fields = names.map((name) => NAMES.find(([, pattern]) => pattern.test(name))?.[0] ?? null);
  // A metric may be called `time` or `score`, and the column with its very name is the surest.
  const isMetric = named >= 0 && !names.includes('metric');
  return fields.map((field, index) => {
    if (isMetric && index === named) return 'metric';
    return isMetric && field === 'metric' ? null : field;
  });
}
