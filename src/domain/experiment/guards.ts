// Which of the project's gates guard an experiment that names no guard.
import type { Gates } from '../evidence/gate.js';
import { failuresOf, isWholeGate, type Outcome } from '../evidence/outcome.js';
import { commandIn } from '../text/folders.js';
import { count, duration } from '../text/text.js';
import type { Research } from './research.js';
import { researchFolder } from './scope.js';

const NOT_FOUND = 127;

/** The evaluator has to exit 0 anyway, and what the holdout prints must reach no agent. */
export function gatesToTry({ guard, guardsByGates, scorer, holdout, dir }: Research, gates: Gates): Gates {
  if (guard || !guardsByGates) return {};
  const plain = (command: string) => command.trim().replace(/\bnpm (run test|t)$/, 'npm test');
  const scoring = [scorer.kind === 'command' ? scorer.command : null, holdout].flatMap((command) =>
    command ? [command, commandIn(researchFolder({ dir }), command)].map(plain) : [],
  );
  return Object.fromEntries(Object.entries(gates).filter(([, command]) => !scoring.includes(plain(command))));
}

/** It is green, or its runner tells the tests that pass from those that do not. */
export function canGuard(onBase: Outcome): boolean {
  if (onBase.exitCode === 0) return true;
  return !failuresOf(onBase).some(isWholeGate) && Boolean(onBase.tests?.some(({ status }) => status === 'passed'));
}

/** For the owner, about a gate that is not green on the base. */
export function describeRedGate(onBase: Outcome): string {
  const { name, command, exitCode, durationMs } = onBase;
  const gate = `The ${name} gate, \`${command}\`,`;
  if (canGuard(onBase))
    return `${gate} has ${count(failuresOf(onBase).length, 'failing test')} on the base, so only its other tests guard.`;
  if (exitCode === null)
    return `${gate} was stopped after ${duration(durationMs)} on the base, so it does not guard. To wait longer, name it as Guard.`;
  return `${gate} ${exitCode === NOT_FOUND ? 'cannot start' : 'is red'} on the base, so it does not guard.`;
}
