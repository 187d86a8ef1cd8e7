import { describeSpend } from '../../domain/spend.js';
import { resultOf, type View } from '../../domain/view.js';
import { printable } from './printable.js';

const GATES = { green: 'passed', red: 'red', none: 'none in this project', 'not run': 'not run' };

function rowsOf(view: View): [string, string | number | null][] {
  const canGoOn = view.status === 'blocked' || view.status === 'failed' || view.status === 'aborted';
  return [
    ['Run', view.run],
    ['Now', view.phase],
    ['Branch', view.branch && `${view.branch}${view.commit ? ` at ${view.commit.slice(0, 8)}` : ''}`],
    ['Change', view.changeUrl],
    ['Gates', GATES[view.gates]],
    ['Score', view.score],
    ['Rounds', view.rounds],
    ['Spent', describeSpend(view)],
    ...view.notes.map((note): [string, string] => ['Note', note]),
    ['Next', canGoOn ? `autoresearch start -c ${view.issue}` : null],
  ];
}

export function printRun(view: View, { json }: { json?: boolean }): void {
  const rows = rowsOf(view).flatMap(([name, value]) => (value === null ? [] : `  ${name.padEnd(8)}${value}`));
  const headline = `Issue ${view.issue}: ${view.status}${view.reason ? `: ${view.reason}` : ''}`;
  console.log(json ? JSON.stringify(resultOf(view)) : printable([headline, ...rows].join('\n')));
}
