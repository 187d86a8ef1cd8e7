// Apart from the output's parser, which workflows must not load.
import type { Reading } from './research.js';

export type EvaluatorOutput = { kind: 'reading'; reading: Reading } | { kind: 'crash'; why: string };

export const crash = (why: string): EvaluatorOutput => ({ kind: 'crash', why: `The evaluator ${why}` });
