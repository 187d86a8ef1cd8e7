const LEVELS = [
  /^(?:critical|urgent|blocker|highest)\b|^(?:紧急|最高)/i,
  /^(?:high|important)\b|^高/i,
  /^(?:medium|normal|moderate)\b|^(?:中|普通)/i,
  /^low\b|^低/i,
  /^lowest\b|^最低/i,
];

/** `P1`, `1`, `high` and `高` are all 1. Null for a word that is no priority. */
export function priorityNamed(written: string): number | null {
  const value = written.replace(/^[^\p{L}\d]+/u, '');
  const number = /^p?(\d+)\b/i.exec(value)?.[1];
  if (number) return Number(number);
  const level = LEVELS.findIndex((names) => names.test(value));
  return level < 0 ? null : level;
}

/** The most urgent priority among labels such as `P0`, `priority: high`, `priority/low` and `high-priority`. */
export function priorityOfLabels(labels: string[]): number | null {
  const priorities = labels.flatMap((label) => {
    const value = label.replace(/priority|\bprio\b|优先级/i, '');
    const isPriority = value !== label || /^(?:p\d\b|(?:critical|urgent|紧急)$)/i.test(label);
    return (isPriority ? priorityNamed(value) : null) ?? [];
  });
  return priorities.length > 0 ? Math.min(...priorities) : null;
}
