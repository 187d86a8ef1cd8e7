import { parse } from 'unbash';
import { nodesOf } from './nodes.js';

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
  return args.find((word, at) => PATH.test(word) && !TAKES_VALUE.test(args[at - 1] ?? ''));
}

/** The files that a script executes, as opposed to those that it hands to a tool. Nothing is expanded. */
export function executedFiles(script: string): string[] {
  return nodesOf(parse(script)).flatMap((node) => {
    if (node.type !== 'Command' || !node.name) return [];
    const words = [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text));
    return executedBy(words)?.replace(/^\.\//, '') ?? [];
  });
}
