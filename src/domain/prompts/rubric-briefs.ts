import type { Rubric } from '../experiment/research.js';
import { clip, fenced } from '../text/text.js';
import { type Brief, section } from './frame.js';

const LONGEST_FILES = 100_000;

const JUDGE_ANSWER = `End with one JSON object, and nothing after it. Answer every check and every reader question, by its number above:
{"checks":[{"id":1,"answer":true,"evidence":"a short quotation, or what is missing"}],"reader":[{"id":1,"reason":"what most helps or hurts it","score":7}]}`;

export function produceBrief(files: { path: string; text: string }[], input: string): Brief {
  const shown = files.map(({ path, text }) => `${path}:\n\n${fenced(text)}`).join('\n\n');
  const sections = [...section('The material', clip(shown, LONGEST_FILES)), ...section('The case', input)];
  return { sections, answer: 'Answer with the output itself, and nothing about how you made it.' };
}

export function judgeBrief(rubric: Rubric, input: string, output: string): Brief {
  const checks = rubric.checks.filter(({ command }) => command === null).map(({ id, text }) => `${id}. ${text}`);
  const sections = [
    ...section('The case', input),
    ...section('The output', fenced(output)),
    ...section('Checks', checks.join('\n')),
    ...section('Reader questions', rubric.readerQuestions.map((text, index) => `${index + 1}. ${text}`).join('\n')),
  ];
  return { sections, answer: JUDGE_ANSWER };
}
