// A case's reading as people and agents are shown it.
import type { Rubric } from './research.js';
import { splitOf } from './rubric-cases.js';
import { type JudgedCase, totalOf, vetoesOf } from './rubric-score.js';

export interface Ruling {
  question: string;
  /** "passed" or "failed"; "clear" or "vetoed" for a veto; "7/10" for a reader question. */
  result: string;
  /** The judge's, or what the check's command printed. */
  reason: string;
}

export interface CaseRecord {
  name: string;
  input: string;
  isHeldOut: boolean;
  output: string;
  score: number;
  rulings: Ruling[];
}

/** A case under the baseline and under the best version. `after` is null where those are the same. */
export interface CaseChange extends Pick<CaseRecord, 'name' | 'input' | 'isHeldOut'> {
  before: CaseRecord | null;
  after: CaseRecord | null;
}

export function caseRecordOf(rubric: Rubric, index: number, output: string, judged: JudgedCase): CaseRecord {
  const { name = '', input = '' } = rubric.cases[index] ?? {};
  const checks = rubric.checks.map(({ id, text, veto, command }) => {
    const { passed = false, evidence = '' } = judged.checks.find((check) => check.id === id) ?? {};
    const [good, bad] = veto ? ['clear', 'vetoed'] : ['passed', 'failed'];
    const reason = evidence || (command === null ? '' : 'decided by its command');
    return { question: veto ? `Veto: ${text}` : text, result: passed ? good : bad, reason };
  });
  const questions = rubric.readerQuestions.map((question, at) => ({
    question,
    result: `${judged.readerScores[at]}/10`,
    reason: judged.readerReasons?.[at] ?? '',
  }));
  const score = vetoesOf(rubric, judged).length > 0 ? 0 : totalOf(rubric, judged);
  const isHeldOut = splitOf(rubric).heldOut.includes(index);
  return { name, input, isHeldOut, output, score, rulings: [...checks, ...questions] };
}

/** Each of its readings, with the words that head it. */
export function versionsOf({ before, after }: CaseChange): [string, CaseRecord][] {
  const versions: [string, CaseRecord | null][] = [
    [after ? 'Before' : 'Baseline', before],
    ['After', after],
  ];
  return versions.flatMap(([label, record]) => (record ? [[label, record]] : []));
}
