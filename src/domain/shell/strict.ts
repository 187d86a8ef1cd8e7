// A shell reports only the last stage of its last line. A check must be red when any of them is.
import { type Pipeline, parse } from 'unbash';
import { nodesOf } from './nodes.js';

const BROKEN_PIPE = 141;
/** How much more a stage may print once its reader has gone. Only one that never ends prints more. */
const DRAINED_BYTES = 64 * 2 ** 20;
/** Such a stage never ends and prints little, so it is not waited for. */
const FOLLOWS = /\b(tail|logs|journalctl)\b.* (-\w*[fF]|--follow)\b/;

/** Lines after a failure still run, since they may clean up, or fail in another way. One line, to keep line numbers. */
const PRELUDE = [
  'set -E -o pipefail',
  'shopt -s xpg_echo 2>/dev/null',
  '__red=',
  '__line() { set -- $?; [ $1 = 0 ] || __red=${__red:-$1}; return $1; }',
  `__failed() { [ $1 = ${BROKEN_PIPE} ] && return; [ "\${BASH_SUBSHELL:-0}" = 0 ] || exit $1; __red=\${__red:-$1}; }`,
  `__stage() { set -- $?; [ $1 = ${BROKEN_PIPE} ] || exit $1; }`,
  `__relay() { cat 2>/dev/null || command head -c ${DRAINED_BYTES} >/dev/null; }`,
  "trap '__failed $?' ERR",
  "trap 'exit ${__red:-$?}' EXIT",
].join('; ');

type Insertion = [at: number, text: string];

/** A reader such as `head` leaves early. The stage before it still runs to its end, so that its own verdict counts. */
function aroundStages({ commands, operators }: Pipeline, command: string): Insertion[] {
  return commands.slice(0, -1).flatMap(({ pos, end }, index): Insertion[] => [
    [pos, '{ '],
    [end, `; __stage; }${FOLLOWS.test(command.slice(pos, end)) ? '' : ` ${operators[index]} __relay`}`],
  ]);
}

/** The command as a bash script that fails when any stage or line does. Null where it does that already. */
export function strictScript(command: string): string | null {
  const script = parse(command);
  const nodes = nodesOf(script);
  const pipelines = nodes.filter((node) => node.type === 'Pipeline').filter(({ commands }) => commands.length > 1);
  if (pipelines.length === 0 && nodes.filter(({ type }) => type === 'Statement').length < 2) return null;
  const lines = script.commands.filter(({ background }) => !background);
  const insertions: Insertion[] = [
    ...pipelines.flatMap((pipeline) => aroundStages(pipeline, command)),
    ...lines.map(({ command: { end } }): Insertion => [end, '; __line']),
  ];
  // What cannot be parsed is left as it is, for the shell to explain.
  const sorted = script.errors?.length ? [] : insertions.sort(([a], [b]) => a - b);
  const pieces = sorted.map(([at, text], index) => command.slice(sorted[index - 1]?.[0] ?? 0, at) + text);
  return `${PRELUDE}; ${pieces.join('')}${command.slice(sorted.at(-1)?.[0] ?? 0)}\nexit \${__red:-$?}`;
}
