// Follows gate commands through package scripts, Makefile rules and shell scripts.
import { executedFiles, filesRunAlone } from '../../shell/executed.js';
import { globMatcher } from '../../text/globs.js';
import { scriptsOf } from './package-scripts.js';
import { isTestPath, isTooling } from './paths.js';

export interface Reach {
  /** Whether a command names this script, target or variable. */
  names(name: string): boolean;
  executes(path: string): boolean;
  /** Whether a command executes this file to judge the product, and not as the product. */
  isScript(path: string): boolean;
  usesMake: boolean;
  /** The gates, and the text of all that they run in turn. */
  commands: string[];
}

/** A piece of a file that runs when one of its names is used. One with no names always counts. */
interface Block {
  names: string[];
  text: string;
  isRule: boolean;
}

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const WORD = /[\w.*:/@+-]+/g;

/** A Makefile's rules and variables. The first rule is what a bare `make` builds. */
export function makeBlocks(makefile: string): Block[] {
  const lines = makefile.replaceAll('\r', '').replaceAll('\\\n', ' ').split('\n');
  const texts = lines.filter((line) => !/^\s*(#|$)|^\.PHONY\b/.test(line)).join('\n');
  return texts.split(/\n(?!\t)/).map((text) => {
    const [, names = ''] =
      /^(?!\.[A-Z]|export\b|override\b|SHELL\b|MAKEFLAGS\b)([^:=%$\n]+)[:?+!]*[:=]/.exec(text) ?? [];
    return { names: names.match(/[^\s?+!]+/g) ?? [], text, isRule: /^[^=\n]*:(?!:?=)/.test(text) };
  });
}

/** The Makefile, followed by the files that it includes. */
export function wholeMakefile(read: (path: string) => string | null): string {
  const paths = new Set(MAKEFILES.filter(read).slice(0, 1));
  for (const path of paths) {
    for (const [, included = ''] of read(path)?.matchAll(/^[-s]?include\s+(.*)/gm) ?? []) {
      for (const name of included.match(/\S+/g) ?? []) paths.add(name.replace(/^\.\//, ''));
    }
  }
  return [...paths].map(read).join('\n');
}

function nameMatcher(commands: string[]): (name: string) => boolean {
  const words = commands.flatMap((command) => command.match(WORD) ?? []);
  const plain = new Set(words.flatMap((word) => [word, word.replace(/^(npm|pnpm|yarn|bun):|^\.\/|:$/g, '')]));
  if (commands.some((command) => /\bnpm t\b/.test(command))) plain.add('test');
  // As in `run-s lint:*`.
  const matchesPattern = globMatcher([...plain].filter((word) => /^\w+:.*\*/.test(word)));
  return (name) => plain.has(name) || matchesPattern(name);
}

function pathMatcher(executed: string[], commands: string[]): (path: string) => boolean {
  // A script is often named through a variable, or from a folder that the command has moved to.
  const hasMoved = commands.some((command) => /\bcd /.test(command));
  return (path) =>
    executed.some((file) => {
      const known = file.replace(/^.*\$[^/]*\//, '');
      return path === known || (path.endsWith(`/${known}`) && (known !== file || hasMoved));
    });
}

/** `read` gives a file of the project, or null. A word that only looks like a script's name counts too. */
export function reachOf(gates: string[], read: (path: string) => string | null): Reach {
  const folders = [...new Set(['', ...gates.flatMap((gate) => /^cd ([\w./@-]+) &&/.exec(gate)?.[1] ?? [])])];
  const readers = folders.map((folder) => (path: string) => read(folder ? `${folder}/${path}` : path));
  const readAnywhere = (path: string) => readers.map((reader) => reader(path)).find((text) => text !== null) ?? null;
  const scripts = readers.flatMap((reader) => [...scriptsOf(reader('package.json'))]);
  const blocks = readers.flatMap((reader) => makeBlocks(wholeMakefile(reader)));
  const firstRule = blocks.find(({ names, isRule }) => names.length > 0 && isRule);
  const commands = new Set(gates);
  for (;;) {
    const known = [...commands];
    const names = nameMatcher(known);
    const executed = [...new Set(known.flatMap(executedFiles))];
    const alone = known.flatMap(filesRunAlone).filter((path) => path.endsWith('sh'));
    const isJudging = (path: string) => isTooling(path) || alone.includes(path);
    const usesMake = ['make', 'gmake'].some(names);
    const usesScripts = ['npm', 'pnpm', 'yarn', 'bun', '--run'].some(names);
    const isBare = known.some((command) => /\bg?make( +-\S+)* *($|[;&|)])/m.test(command));
    const found = [
      ...scripts.flatMap(([name, body]) => (usesScripts && [name, hookedBy(name)].some(names) ? body : [])),
      ...blocks
        .filter((block) => usesMake && (block.names.some(names) || (isBare && block === firstRule)))
        .map(({ text }) => text.replace(/^\t[@+-]*/gm, '')),
      ...executed
        .filter(isJudging)
        .flatMap((path) =>
          /^#!.*sh\b/.test(readAnywhere(path) ?? '') || path.endsWith('sh') ? (readAnywhere(path) ?? []) : [],
        ),
    ];
    for (const command of found) commands.add(command);
    if (commands.size > known.length) continue;
    const [executes, isAlone] = [pathMatcher(executed, known), pathMatcher(alone, known)];
    return {
      names,
      usesMake,
      commands: known,
      executes,
      isScript: (path) => executes(path) && (isJudging(path) || isAlone(path) || isTestPath(path)),
    };
  }
}

/** The script that a package manager runs this one before or after. */
export function hookedBy(script: string): string {
  return script.replace(/^(pre|post)/, '');
}
