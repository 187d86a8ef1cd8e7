// A shell reports only the last stage of its last line. A check must be red when any of them is.
import type { AndOr, Pipeline, Statement, SyntaxNode } from 'unbash';
import { childrenOf, nodesOf, parseScript } from './nodes.js';

const BROKEN_PIPE = 141;
/** How much more a stage may print once its reader has gone. Only one that never ends prints more. */
const DRAINED_BYTES = 64 * 2 ** 20;
/** Such a stage never ends and prints little, so it is not waited for. */
const FOLLOWS = /\b(tail|logs|journalctl)\b.* (-\w*[fF]|--follow)\b/;
const FAILED_STEPS = 'The steps of this command that failed:';

/** Lines after a failure still run, since they may clean up, or fail in another way. One line, to keep line numbers. */
const PRELUDE = [
  'set -E -o pipefail',
  'shopt -s xpg_echo 2>/dev/null',
  '__red= __steps= __step=1',
  '__mark() { [ $1 = 0 ] && return; __red=${__red:-$1}; __steps="${__steps% $__step} $__step"; }',
  `__failed() { [ $1 = ${BROKEN_PIPE} ] && return; [ "\${BASH_SUBSHELL:-0}" = 0 ] || exit $1; __mark $1; }`,
  '__line() { set -- $?; [ $1 = 0 ] || __failed $1; return $1; }',
  '__next() { set -- $?; __step=$((__step + 1)); return $1; }',
  `__stage() { set -- $?; [ $1 = ${BROKEN_PIPE} ] || exit $1; }`,
  `__relay() { cat 2>/dev/null || command head -c ${DRAINED_BYTES} >/dev/null; }`,
  '__exit() { set -- ${1:-$?}; [ "${BASH_SUBSHELL:-0}" = 0 ] || exit $1; __mark $1; exit ${__red:-0}; }',
  '__exec() { [ -n "$__red" ] || exec "$@"; "$@"; __exit; }',
  `__end() { [ $1 = "$__red" ] || __mark $1; [ -z "$__red" ] || [ $__count = 1 ] || echo "${FAILED_STEPS}$__steps" >&2; exit \${__red:-0}; }`,
  "trap '__failed $?' ERR",
  "trap '__end $?' EXIT",
].join('; ');

type Insertion = [at: number, text: string];

/** What the script makes of a status: takes it for the verdict, branches on it, or fails when it is 0. */
type Use = 'verdict' | 'condition' | 'inverted';

const nameOf = (node: SyntaxNode | undefined) => (node?.type === 'Command' ? (node.name?.value ?? '') : '');
const isSearch = ({ commands }: Pipeline) => /^([ef]?grep|rg)$/.test(nameOf(commands.at(-1)));
const isNegated = (node: SyntaxNode) =>
  node.type === 'Pipeline' && node.prefixes.some(({ type }) => type === 'Negation');
/** As in `[ -z "$URL" ] && exit 1`, where a false test is no failure. */
const isGuard = (node: SyntaxNode) =>
  node.type === 'AndOr' &&
  node.operators.at(-1) === '&&' &&
  /^(exit|return|break|continue)$/.test(nameOf(node.commands.at(-1)));

function useOfOperand({ commands, operators }: AndOr, index: number, use: Use): Use {
  const next = commands[index + 1];
  const isExit = next?.type === 'Command' && nameOf(next) === 'exit' && /^[1-9]/.test(next.args[0]?.text ?? '');
  if (operators[index] === '&&' && (isExit || nameOf(next) === 'false')) return 'inverted';
  // A subshell that has failed within ends there, and the script can still excuse that.
  return use === 'verdict' && operators.includes('||', index) && commands[index]?.type !== 'Subshell'
    ? 'condition'
    : use;
}

/**
 * A reader such as `head` leaves early. The stage before it still runs to its end, so that its own verdict counts.
 * Where success means red, as in `! cmd | grep error`, a failed stage would turn the check green, so it is passed over.
 */
function aroundStages({ commands, operators }: Pipeline, command: string, isInverted: boolean): Insertion[] {
  return commands.slice(0, -1).flatMap(({ pos, end }, index): Insertion[] => [
    [pos, '{ '],
    [
      end,
      `${isInverted ? ' && :; :' : '; __stage'}; }${FOLLOWS.test(command.slice(pos, end)) ? '' : ` ${operators[index]} __relay`}`,
    ],
  ]);
}

/** The shell's own trap misses `a && b`, `! a`, and all within them. With `&& :`, a status is handed on and not seen twice. */
function afterLine({ command, background }: Statement): Insertion[] {
  return background || isGuard(command) ? [] : [[command.end, '; __line && :']];
}

/** Those inside a node come between its opening and its closing ones. */
function insertionsIn(node: SyntaxNode, command: string, given: Use): Insertion[] {
  const use = isNegated(node) ? 'inverted' : given;
  const useOf = (child: SyntaxNode, index: number): Use => {
    if (node.type === 'AndOr') return useOfOperand(node, index, use);
    if ('clause' in node && child === node.clause) {
      return nodesOf(child).some((each) => each.type === 'Pipeline' && isSearch(each)) ? 'inverted' : 'condition';
    }
    // How these are used cannot be told here, so they are left to the trap.
    return use === 'verdict' && (node.type === 'Function' || node.type === 'Word') ? 'condition' : use;
  };
  const inner = childrenOf(node).flatMap((child, index) => insertionsIn(child, command, useOf(child, index)));
  if (node.type === 'Pipeline') {
    const around = aroundStages(node, command, use === 'inverted');
    return [...around.filter((_, index) => index % 2 === 0), ...inner, ...around.filter((_, index) => index % 2 === 1)];
  }
  if (node.type === 'Statement' && use === 'verdict') return [...inner, ...afterLine(node)];
  if (node.type !== 'Command' || !node.name) return inner;
  // These would leave with a status of their own, or past the trap that has ours.
  const leaves = node.name.text === 'exit' || (node.name.text === 'exec' && node.args.length > 0);
  return leaves ? [[node.name.pos, '__'], ...inner] : inner;
}

/** The command as a bash script that fails when any stage or line does. Null where it does that already. */
export function strictScript(command: string): string | null {
  const script = parseScript(command);
  const nodes = nodesOf(script);
  const hasStages = nodes.some((node) => node.type === 'Pipeline' && node.commands.length > 1);
  if (!hasStages && nodes.filter(({ type }) => type === 'Statement').length < 2) return null;
  const insertions = script.commands.flatMap((step): Insertion[] => {
    const isLast = step === script.commands.at(-1);
    const next: Insertion[] = step.background || isLast ? [] : [[step.command.end, '; __next && :']];
    return [...insertionsIn(step, command, 'verdict'), ...next];
  });
  // What cannot be parsed is left as it is, for the shell to explain.
  const sorted = script.errors?.length ? [] : insertions.sort(([a], [b]) => a - b);
  const pieces = sorted.map(([at, text], index) => command.slice(sorted[index - 1]?.[0] ?? 0, at) + text);
  const body = `${pieces.join('')}${command.slice(sorted.at(-1)?.[0] ?? 0)}`;
  return `${PRELUDE}; __count=${script.commands.length}; ${body}\nexit \${__red:-$?}`;
}

/** The numbers of the steps that failed, from the output of a script with several. */
export function failedSteps(output: string): string[] {
  const at = output.lastIndexOf(FAILED_STEPS);
  return at < 0 ? [] : (output.slice(at).split('\n', 1)[0]?.match(/\d+/g) ?? []);
}
