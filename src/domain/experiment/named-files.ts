// Which files a command names, itself or through its scripts. Nothing is run or expanded, so this is a guess.
import { isSource } from '../evidence/exam/paths.js';
import { reachOf } from '../evidence/exam/reach.js';
import { executedFiles } from '../shell/executed.js';
import { folderOf, upFrom } from '../text/folders.js';
import { globMatcher } from '../text/globs.js';

/** A project's files, from the top of the repository. */
export interface Files {
  /** Where each symbolic link leads, as it is written. */
  links: Map<string, string>;
  read(path: string): string | null;
  /** The files and folders that a word may stand for, when it is read in one of these folders. */
  resolve(word: string, places: string[]): string[];
}

export interface Names {
  /** The plain words of the commands, and of the package scripts and Makefile rules that they run. */
  words: string[];
  /** The files and folders that these name. */
  direct: Set<string>;
  executed: Set<string>;
  /** Those, and what their scripts name. */
  near: Set<string>;
  /** The same, through any number of scripts. */
  all: Set<string>;
  usesGit: boolean;
}

const WORD = /[^\s'"`=,;:()<>|&[\]]+/g;
const QUOTED = /(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')/g;
const EXTENSION = /(?<=[^/])\.\w+$/;
/** As in `import a.b` and `from a import b`. */
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+\.*([\w.]*)[ \t]+)?import[ \t]+([\w., ]+)/gm;
const MOST_SCRIPTS = 500;

export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
const wordsOf = (text: string) => [...new Set([...(text.match(WORD) ?? []), ...(text.match(QUOTED) ?? [])])];

function joined(folder: string, path: string): string {
  const steps: string[] = [];
  for (const step of `${folder}/${path}`.split('/')) {
    if (step === '..' && steps.length > 0) steps.pop();
    else if (step !== '' && step !== '.') steps.push(step);
  }
  return steps.join('/');
}

/** In a program a bare word is a variable, so only its strings and imports count. */
function wordsInScript(path: string, text: string): string[] {
  if (path.endsWith('sh') || /^#!.*sh\b/.test(text)) return wordsOf(text);
  const imported = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from = '', names = '']) => [
    from,
    ...(names.match(/[\w.]+/g) ?? []).map((name) => (from ? `${from}.${name}` : name)),
  ]);
  return [...wordsOf((text.match(/"[^"\n]*"|'[^'\n]*'|`[^`\n]*`/g) ?? []).join('\n')), ...imported];
}

export function resolverOf(paths: string[]): Files['resolve'] {
  const known = new Set(paths.flatMap(upFrom));
  const [byName, modules] = [new Map<string, string[]>(), new Map<string, string>()];
  for (const path of paths) {
    const namesakes = byName.get(nameOf(path)) ?? [];
    namesakes.push(path);
    byName.set(nameOf(path), namesakes);
    if (isSource(path)) modules.set(path.replace(/(\/(index|__init__))?\.\w+$/, ''), path);
  }
  return (word, places) => {
    const steps = word.split('/');
    // What follows a variable, or the end of an absolute path.
    const isAnchored = word.startsWith('/') || /[$}]/.test(folderOf(word));
    const tails = isAnchored ? steps.map((_, at) => steps.slice(at).join('/')).filter(Boolean) : [word];
    for (const tail of tails) {
      for (const place of places) {
        const path = joined(place, tail);
        if (path === place || path === '') continue;
        // A glob that gives only a kind of file, such as `**/*.js`, names none.
        if (path.includes('*'))
          return /\w/.test(tail.replace(/\.[\w{},]+$/, '')) ? paths.filter(globMatcher([path])) : [];
        // `./cases` for cases.js, `./cases.js` for cases.ts, and `bench.cases` for bench/cases.py.
        const module = modules.get(path.replace(/\.[cm]?js$/, '')) ?? modules.get(path.replaceAll('.', '/'));
        if (known.has(path)) return module && !EXTENSION.test(path) ? [path, module] : [path];
        if (module) return [module];
      }
    }
    // As in `join(here, 'data', 'cases.json')`, or after a `cd`.
    const namesakes = EXTENSION.test(word) ? (byName.get(nameOf(word)) ?? []) : [];
    return namesakes.length === 1 ? namesakes : [];
  };
}

export interface Search {
  commands: string[];
  /** Where they run; '' for the top. */
  folder: string;
  /** Scripts that count as named. */
  roots?: string[];
  /** Whether a script that `by` names is taken in, and read in its turn. */
  follows?(script: string, by: string): boolean;
}

export function namedBy(files: Files, { commands, folder, roots = [], follows = () => true }: Search): Names {
  const { resolve } = files;
  const manifest = (path: string) =>
    /(package\.json|[mM]akefile|\.mk)$/.test(path) ? files.read(joined(folder, path)) : null;
  const texts = reachOf(commands, manifest).commands;
  const found = (words: string[], places: string[]) => words.flatMap((word) => resolve(word, places));
  const words = texts.flatMap(wordsOf);
  const executed = new Set(found(texts.flatMap(executedFiles), [folder]));
  const direct = new Set(found(words, [folder]));
  const [near, all] = [new Set([...direct, ...roots]), new Set([...direct, ...roots])];
  let [unread, usesGit] = [MOST_SCRIPTS, words.includes('git')];
  for (const path of all) {
    const target = files.links.get(path);
    if (target !== undefined) {
      for (const each of resolve(target, [folderOf(path)]))
        for (const names of direct.has(path) ? [direct, all] : [all]) names.add(each);
    } else if ((isSource(path) || executed.has(path)) && unread-- > 0) {
      const inScript = wordsInScript(path, files.read(path) ?? '');
      usesGit ||= inScript.includes('git');
      const named = found(inScript, [folderOf(path), folder, '']);
      for (const each of named) if (!isSource(each) || follows(each, path)) all.add(each);
      if (direct.has(path) || roots.includes(path)) for (const each of named) near.add(each);
    }
  }
  // `test:fuzz` is one word here.
  const plain = texts.flatMap((text) => text.split(/[\s="';]+/));
  return { words: plain, direct, executed, near, all, usesGit };
}
