import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sandbox } from '../../support/sandbox.js';

export const ALL = 'autoresearch/tune';
export const BEST = 'autoresearch/tune-best';

/** The thing being tuned is three settings: what the evaluator, the holdout and the guard will say. */
export const knobs = (ms, held = ms, guard = 'green') => ({ 'src/knobs': `${ms} ${held} ${guard}\n` });

export const FILES = {
  ...knobs(100),
  'evaluate.sh': 'read ms held guard < src/knobs\necho "ms: $ms"\n',
  'holdout.sh': 'read ms held guard < src/knobs\necho "unseen words"\necho "ms: $held"\n',
  'guard.sh': 'read ms held guard < src/knobs\necho "the guard sees $guard"\n[ $guard = green ]\n',
};

export function researchFile(keys = {}) {
  const usual = { Goal: 'Less time', Metric: 'ms', Direction: 'minimize', Evaluator: '`sh evaluate.sh`' };
  const all = Object.entries({ ...usual, 'Allowed to modify': '`src/**`', ...keys });
  return `# Research: tune\n\n${all.map(([key, value]) => `- ${key}: ${value}\n`).join('')}`;
}

/** A scripted agent's experiment. */
export const trial = (hypothesis, write, more = {}) => ({ write, json: { hypothesis }, ...more });

export function example(name) {
  const dir = join(import.meta.dirname, '../../../examples', name);
  return Object.fromEntries(readdirSync(dir).map((file) => [file, readFileSync(join(dir, file), 'utf8')]));
}

/** A sandbox with a research file, and ways to read what the loop left. */
export function lab({ keys = {}, files = { ...FILES, 'research.md': researchFile(keys) }, ...options }) {
  const box = sandbox({ files, issue: null, agents: ['a', 'b'], ...options });
  const results = () => {
    const [header, ...lines] = box
      .read('autoresearch-results.tsv')
      .trimEnd()
      .split('\n')
      .map((line) => line.split('\t'));
    return lines.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index]])));
  };
  return {
    ...box,
    results,
    optimize: (...args) => box.json(['optimize', ...args]),
    outcomes: () => results().map(({ iteration, status }) => `${iteration} ${status}`),
    subjects: (branch) => box.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n').filter(Boolean),
    prompts: (role) => box.calls().flatMap((call) => (call.role === role ? [call.prompt] : [])),
  };
}
