import type { Preview } from '../../client.js';
import { describeBudget } from '../../domain/run/budget.js';
import { printable } from './printable.js';
import { table } from './table.js';

/** A name, and the lines that stand beside it. */
export type Group = [string, string[]];

/** Prints `asJson` instead, if it is given. */
export function printGroups(title: string, groups: Group[], asJson?: object | false): void {
  const rows = groups.flatMap(([name, lines]) =>
    lines.flatMap((line) => line.split('\n')).map((line, index) => [index === 0 ? `  ${name}` : '', line]),
  );
  console.log(asJson ? JSON.stringify(asJson) : printable(`${title}\n${table(rows)}\nNothing was started.`));
}

export function printPreview(preview: Preview, { json }: { json?: boolean }): void {
  const groups: Group[] = [
    ['Criteria', preview.criteria.map(({ id, text }) => `${id}. ${text}`)],
    ['Agents', [preview.agents.map(({ name, model }) => (model ? `${name} (${model})` : name)).join(' → ')]],
    ['Plan', preview.plan ? ['split into subtasks first'] : []],
    ['Set-up', preview.setup ? [preview.setup] : []],
    ['Gates', Object.entries(preview.gates).map(([name, command]) => `${name}: ${command}`)],
    ['UI gate', preview.ui === 'always' ? ['on'] : []],
    ['Passes at', [String(preview.passingScore)]],
    ['Limits', [`${preview.maxRounds} rounds`]],
    ['Budget', [describeBudget(preview.budget)]],
    ['Delivery', [preview.delivery]],
    ['Warning', preview.warnings],
  ];
  printGroups(`Issue ${preview.issue}: ${preview.title}`, groups, json && preview);
}
