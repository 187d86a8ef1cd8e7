import { fileName } from './change.js';
import { globMatcher } from './protected.js';

const INTERPRETER = /^(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|bun|python[\d.]*|ruby|perl)$/;
const WRAPPER = /^(\w+=.*|env|exec|time|npx|cross-env|c8|nyc|uv|poetry|run|then|do|if|!)$/;
const TAKES_VALUE =
  /^(-[rcpkmtW]|--(require|import|loader|config|rootdir|cov\S*|\S*(reporter|ignore|exclude|file|env)\S*))$/;

/** The words of each simple command. Enough shell to follow a gate; it expands nothing. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of script.replaceAll('\\\n', ' ').matchAll(/#.*|(?:"[^"]*"|'[^']*'|[^\s;&|()"'])+|[;&|()\n]/g)) {
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else if (!token.startsWith('#')) commands.at(-1)?.push(token.replace(/["']/g, ''));
  }
  return commands.filter((words) => words.length);
}

const isPath = (word: string) => /^(?![-$\d]*>|-|\w+=)(.*[/*].*|.*\.[a-z]+|tests?|specs?)$/.test(word);
const plain = (word: string) => word.replace(/^\.\//, '');

function pathArguments(words: string[]): string[] {
  return words.filter((word, at) => at > 0 && isPath(word) && !TAKES_VALUE.test(words[at - 1] ?? '')).map(plain);
}

/** The files that a script executes, as opposed to those that it hands to a tool. */
export function executedFiles(script: string): string[] {
  return simpleCommands(script).flatMap((all) => {
    const words = all.slice(
      Math.max(
        0,
        all.findIndex((word) => !WRAPPER.test(word)),
      ),
    );
    const [program = ''] = words;
    if (!INTERPRETER.test(fileName(program))) return program.includes('/') ? [plain(program)] : [];
    if (words.some((word) => /^(--check|--test|-m)$/.test(word))) return [];
    return pathArguments(words).slice(0, 1);
  });
}

/**
 * How the runners in `script` treat a file: they name it, they search a folder that holds it,
 * they are all confined to other places, or they are left to their own defaults.
 */
export function selectedBy(script: string, runner: RegExp, path: string): 'named' | 'searched' | 'elsewhere' | 'open' {
  const lists = simpleCommands(script).flatMap((words) => {
    const at = words.findIndex((word) => runner.test(fileName(word)));
    const isTesting =
      !/^(node|tsx|ts-node|bun)$/.test(words[at] ?? '') || words.some((word) => /^(--)?test$/.test(word));
    return at >= 0 && isTesting ? [pathArguments(words.slice(words[at] === 'bun' ? at + 1 : at))] : [];
  });
  const targets = lists.flat();
  const isFileGlob = (target: string) => /\.[\w{},]+$/.test(target);
  if (globMatcher(targets.filter(isFileGlob))(path)) return 'named';
  if (globMatcher(targets)(path)) return 'searched';
  // A script file or a change of folder may reach tests in ways that cannot be seen from here.
  const isOpaque = executedFiles(script).some((file) => /test|\.sh$/.test(file)) || /\bcd |\$|workspace/.test(script);
  return lists.length && lists.every((list) => list.length) && !isOpaque ? 'elsewhere' : 'open';
}

/**
 * Whether `after` still does all that `before` did: it may name more files, follow files that have gone
 * (whose tests are traced on their own), or go on with `&&`.
 */
export function onlyExtends(before: string, after: string, isGone: (path: string) => boolean): boolean {
  const [oldSteps = [], newSteps = []] = [before, after].map((script) => script.trim().split(/\s*&&\s*/));
  if (newSteps.slice(oldSteps.length).some((step) => /[;|&\n]/.test(step))) return false;
  return oldSteps.every((step, at) => {
    const [was = [], now = []] = [step, newSteps[at] ?? ''].map((text) => text.replace(/["']/g, '').split(/\s+/));
    if (was.join(' ') === now.join(' ')) return true;
    const [oldPaths, newPaths] = [pathArguments(was), pathArguments(now)];
    const others = (words: string[], paths: string[]) => words.filter((word) => !paths.includes(plain(word))).join(' ');
    if (!oldPaths.length || /ignore|exclude|[;|]/.test(step) || others(was, oldPaths) !== others(now, newPaths))
      return false;
    if (executedFiles(step).join() !== executedFiles(now.join(' ')).join()) return false;
    if (!newPaths.length) return /--test\b|\b(jest|vitest|pytest)\b/.test(step);
    return oldPaths.every((path) => newPaths.includes(path) || globMatcher(newPaths)(path) || isGone(path));
  });
}
