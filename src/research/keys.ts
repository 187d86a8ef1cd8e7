import { distance } from 'fastest-levenshtein';
import type { ResearchFlags } from './flags.js';

/** `budget` is the key that takes tokens or dollars, and `howToRun` a section of pi-autoresearch's page. */
export type Key = keyof ResearchFlags | 'budget' | 'howToRun';

/** For each thing, the `label` that messages use, and the plain form of each way to write it. */
export type Vocabulary<Name> = { name: Name; label: string; spellings: string[] }[];

/** Takes the ways to write each thing, between bars. The first is its label. */
export function vocabularyOf<Name extends string>(written: [Name, string][]): Vocabulary<Name> {
  return written.map(([name, ways]) => {
    const all = ways.split('|');
    return { name, label: all[0] ?? name, spellings: all.map(plainName) };
  });
}

export const KEYS = vocabularyOf<Key>([
  ['goal', 'Goal|Goals|Objective|Research goal|目标|研究目标|优化目标|目的'],
  [
    'metric',
    'Metric|Metrics|Success metric|Success metrics|Primary metric|Metric name|指标|成功指标|评估指标|指标名称',
  ],
  ['direction', 'Direction|Metric direction|方向|优化方向'],
  ['target', 'Target|Target value|目标值|指标目标'],
  ['evaluator', 'Evaluator|Evaluator command|Evaluation command|Eval command|Eval|评估器|评估命令|评估脚本|评测命令'],
  ['rubric', 'Rubric|Rubric file|评分标准|评分表|评分细则'],
  [
    'allowed',
    'Allowed to modify|Allowed|Allowed changes|Allowed files|Allowed to change|允许修改|允许|允许的修改|允许修改的文件|可修改|可修改文件',
  ],
  [
    'forbidden',
    'Forbidden|Forbidden changes|Forbidden files|Forbidden to modify|Forbidden to change|Do not modify|Do not change|Do not edit|Do not touch|Don’t modify|Don’t touch|Never modify|Never touch|Must not change|Not allowed|Not allowed to modify|Off limits|Off-limits files|Files off limits|Read-only files|Protected files|Frozen files|禁止修改的文件|禁止|禁止修改|禁止的修改|不可修改|不允许修改',
  ],
  ['guard', 'Guard|Guards|Guard command|守卫|守护|守卫命令|守护命令|护栏|防护'],
  ['holdout', 'Holdout|Holdout evaluator|Holdout command|留出集|留出评估|保留集'],
  ['holdoutFiles', 'Holdout files|Holdout file|Held-out files|留出集文件|留出文件'],
  ['limits', 'Limits|Limit|限制|限额'],
  ['parallel', 'Parallel|Parallel agents|并行|并行数'],
  ['keepPolicy', 'Keep policy|保留策略'],
  ['noiseRuns', 'Noise runs|噪声运行次数|噪声次数|噪声运行|重复次数'],
  ['minDelta', 'Min delta|Minimum delta|最小改进|最小提升|最小增量|最小差值|最小变化'],
  ['maxIterations', 'Max iterations|Maximum iterations|Iterations|最大迭代次数|最大迭代|最大迭代数|迭代次数|最大轮数'],
  [
    'timeBudget',
    'Time budget per experiment|Time budget|时间预算|每次实验时间预算|单次实验时间预算|每个实验的时间预算',
  ],
  ['tokenBudget', 'Token budget per experiment|Token budget|Token 预算|每次实验 Token 预算|令牌预算'],
  ['costBudget', 'Cost budget per experiment|Cost budget|成本预算|费用预算|每次实验成本预算|每次实验费用预算'],
  ['budget', 'Token or cost budget per experiment|Token or cost budget|Budget per experiment|每次实验预算'],
  ['simplicity', 'Simplicity|Simplicity rule|简洁性|简洁规则'],
  ['tag', 'Tag|Run tag|标签'],
]);

const PI_KEYS = vocabularyOf<Key>([
  ['howToRun', 'How to run'],
  ['allowed', 'Files in scope|In scope|In-scope files|Scope'],
  ['forbidden', 'Out of scope|Files out of scope'],
]);

/** Case, markup, numbering, separators and an aside in brackets count for nothing. */
export function plainName(written: string): string {
  return written
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\([^()]*\)|^[一二三四五六七八九十]+、/g, '')
    .replace(/[^\p{L}]/gu, '');
}

export function named<Name>(written: string, vocabulary: Vocabulary<Name>): Name | undefined {
  const plain = plainName(written);
  return vocabulary.find(({ spellings }) => spellings.includes(plain))?.name;
}

/** A heading may go on after a dash: "Off limits — ask first". */
export function keyOfHeading(heading: string, isPi: boolean): Key | undefined {
  const key = named(heading, isPi ? [...KEYS, ...PI_KEYS] : KEYS);
  const [, start] = /^(.+?)\s[—–-]+\s/.exec(heading) ?? [];
  const list = start ? keyOfHeading(start, isPi) : undefined;
  return key ?? (list === 'allowed' || list === 'forbidden' ? list : undefined);
}

export const sortedLetters = (text: string) => [...text].sort().join('');

/** The label that a slip was meant for. Stricter than for config, since any other label here is just prose. */
export function misspelt<Name>(written: string, vocabulary: Vocabulary<Name>): string | undefined {
  const typed = plainName(written);
  const isNear = (name: string) => {
    const slips = name.length >= 12 ? 2 : name.length >= 5 ? 1 : 0;
    if (Math.abs(typed.length - name.length) > 2) return false;
    return distance(typed, name) <= (sortedLetters(typed) === sortedLetters(name) ? 2 : slips);
  };
  return vocabulary.find(({ spellings }) => spellings.some(isNear))?.label;
}

export function labelOf(key: Key): string {
  return KEYS.find(({ name }) => name === key)?.label ?? key;
}
