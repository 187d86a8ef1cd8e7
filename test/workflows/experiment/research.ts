import type { Research } from '../../../src/domain/experiment/research.js';

export function research(changes: Partial<Research> = {}): Research {
  return {
    tag: 'speed',
    dir: '.',
    file: 'research.md',
    goal: 'Make it fast',
    metric: { name: 'seconds', direction: 'minimize', target: null },
    scorer: { kind: 'command', command: 'sh evaluate.sh' },
    allowed: ['value'],
    forbidden: [],
    advice: [],
    guard: null,
    guardsByGates: true,
    limits: [],
    holdout: null,
    holdoutFiles: [],
    parallel: 1,
    keepPolicy: 'score_improvement',
    noiseRuns: null,
    minDelta: { amount: 0, percent: false },
    simplicity: { percent: 0.1, lines: 20 },
    maxIterations: null,
    evaluationMs: 300_000,
    iterationBudget: { tokens: null, costUsd: null },
    notices: [],
    ...changes,
  };
}
