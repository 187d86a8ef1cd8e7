import { type Ask, commandOf, groupOf } from '../../domain/morning/asks.js';
import { oneLine } from '../../domain/text/text.js';
import { withProjectFlag } from './command-line.js';

type Waiting = Ask & { run: string; issue: string | null; title: string; why: string };

/** A command for another project says which. */
export function describeWaiting(all: Waiting[]): string {
  const lines = all.flatMap((each) => {
    const { run, issue, project, title, why } = each;
    const told = `  ${issue ? `Issue ${issue}` : run}, ${oneLine(title, 60)}: ${why}`;
    const group = groupOf(each, all);
    const command = issue ? withProjectFlag(commandOf(group), project) : commandOf(group);
    return each === group.at(-1) ? [told, `    ${command}`] : [told];
  });
  return ['Needs you:', ...lines].join('\n');
}
