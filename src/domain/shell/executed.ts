import type { SyntaxNode } from 'unbash';
import { nodesOf, parseScript } from './nodes.js';

const INTERPRETER = /(^|\/)(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|bun|python[\d.]*|ruby|perl)$/;
const WRAPPER = /^(\w+=.*|env|exec|time|npx|cross-env|c8|nyc|uv|poetry|run)$/;
const TAKES_VALUE = /^(-[rceW]|--(require|import|loader|env-file))$/;
const RUNS_NO_FILE = /^(--check|--test|-m)$/;
const PATH = /^(?!-|\w+=).*(\/.*|\.[a-z]+)$/;

function executedBy(all: string[]): string | undefined {
  const start = all.findIndex((word) => !WRAPPER.test(word));
  const [program = '', ...args] = all.slice(start);
  if (!INTERPRETER.test(program)) return program.includes('/') ? program : undefined;
  if (args.some((word) => RUNS_NO_FILE.test(word))) return undefined;
  // To a shell, -e is a switch.
  const rest = program.endsWith('sh') ? args.filter((word) => word !== '-e') : args;
  return rest.find((word, at) => PATH.test(word) && !TAKES_VALUE.test(rest[at - 1] ?? ''));
}

function wordsOf(node: SyntaxNode): string[] {
  if (node.type !== 'Command' || !node.name) return [];
  return [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text));
}

const fileOf = (words: string[]) => executedBy(words)?.replace(/^\.\//, '') ?? [];

/** The files that a script executes, as opposed to those that it hands to a tool. Nothing is expanded. */
export function executedFiles(script: string): string[] {
  return nodesOf(parseScript(script)).map(wordsOf).flatMap(fileOf);
}

/** Those that get no argument and whose output nothing reads, so that their exit code is the verdict. */
export function filesRunAlone(script: string): string[] {
  return parseScript(script)
    .commands.flatMap(({ command }): readonly SyntaxNode[] => (command.type === 'AndOr' ? command.commands : [command]))
    .filter((node) => node.type === 'Command' && node.suffix.every(({ type }) => type === 'Word'))
    .map(wordsOf)
    .filter((words) => executedBy(words) === words.at(-1) && words[0] !== '.' && words[0] !== 'source')
    .flatMap(fileOf);
}
