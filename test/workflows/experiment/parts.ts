// An experiment whose time is the sum of four parts, each in a file of its own, so that gains can combine or conflict.
import { lab, researchFile } from './lab.js';

export const EVALUATE = `mkdir "$LOCK" || echo overlap >> "$LOCK.faults"
trap 'rmdir "$LOCK"' EXIT
ms=$(($(cat src/a) + $(cat src/b) + $(cat src/c) + $(cat src/d)))
[ ! -e src/cache ] || [ "$(cat src/c)" != 100 ] || ms=$((ms - 5))
echo "ms: $ms"
`;

export const setTo = (part, ms) => `echo ${ms} > src/${part}`;

/** An action that does one of these shell lines, by the number of its iteration, and names it as its hypothesis. */
export function byRound(lines, first = '') {
  const cases = Object.entries(lines).map(
    ([name, line], index) => `${index + 1}) ${line}; echo '{"hypothesis": "${name}"}';;`,
  );
  return { sh: `${first}\ncase $AUTORESEARCH_ROUND in\n${cases.join('\n')}\nesac` };
}

/** An auditor that objects to a change which mentions the clock. */
export const AUDITOR = {
  sh: `if grep -qs clock src/*; then echo '{"genuine": false, "reason": "it winds the clock back"}'; else echo '{"genuine": true, "reason": "less work"}'; fi`,
};

export function partsLab({ keys = {}, files = {}, ...options }) {
  const parts = Object.fromEntries(['a', 'b', 'c', 'd'].map((part) => [`src/${part}`, '100\n']));
  const research = researchFile({ Guard: 'none', ...keys });
  const box = lab({ ...options, files: { ...parts, 'evaluate.sh': EVALUATE, 'research.md': research, ...files } });
  box.env.LOCK = `${box.folder}/measuring`;
  return { ...box, story: () => box.results().map((row) => `${row.iteration} ${row.status} ${row.description}`) };
}
