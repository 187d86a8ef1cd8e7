// Which files are the holdout's, and so kept from agents.
import { isSettings, isSource, isTestPath } from '../evidence/exam/paths.js';
import { folderOf, isWithin, upFrom } from '../text/folders.js';
import { globMatcher } from '../text/globs.js';
import { type Files, type Names, nameOf, namesIn } from './named-files.js';
import type { Research } from './research.js';
import { commandsOf } from './scope.js';

/** What a run keeps out of sight, from the top of the repository. */
export interface Hidden {
  /** Files, and folders with all that is in them. */
  paths: string[];
  /** The owner's, which also cover files that do not exist yet. */
  globs: string[];
}

const HELD_OUT = /h[eo]ld[-_ ]?out|留出|保留集/i;
/** Set-up needs these, whoever names them. */
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[^/]*\.lock|pnpm-[\w-]+\.yaml|\w*[mM]akefile|pyproject\.toml|setup\.(py|cfg)|[\w-]*requirements[\w-]*\.txt|Cargo\.toml|go\.(mod|sum)|pom\.xml|[^/]*\.gradle(\.kts)?|\.git\w+|\.env)$/;
/** In `evaluate.py test`, the word is a split's name and not the folder of the project's tests. */
const CODE_FOLDER = /(^|\/)(tests?|specs?|__tests__|src|lib|app|scripts?|bench\w*)$/;
const DOCUMENT = /\.(md|rst)$/;
const MOST_NAMED = 8;

const partsOf = (name: string) => name.toLowerCase().split(/[-_. ]/);
const placeOf = ({ dir }: Research) => (dir === '.' ? '' : dir);
const stemOf = (path: string) => nameOf(path).replace(/(?<=.)\.\w+$/, '');

export const hasHoldout = ({ holdout, holdoutFiles, scorer }: Research) =>
  holdout !== null || holdoutFiles.length > 0 || scorer.kind === 'rubric';

export function hiddenMatcher({ paths, globs }: Hidden): (path: string) => boolean {
  const [listed, matches] = [new Set(paths), globMatcher(globs)];
  return (path) => upFrom(path).some((each) => listed.has(each)) || matches(path);
}

/** Whether only `own` has a word that picks this file or folder, as `--split test` picks data/test.csv. */
function pickedBy(own: Names, other: Names): (path: string) => boolean {
  const shared = new Set(other.words);
  const isValue = (word: string, at: number) => at > 0 && /^[a-z][\w-]*$/i.test(word) && !shared.has(word);
  const words = new Set(own.words.filter(isValue).map((word) => word.toLowerCase()));
  return (path) =>
    !isSource(path) &&
    !DOCUMENT.test(path) &&
    !/(^|\/)\./.test(path) &&
    [stemOf(path).toLowerCase(), ...partsOf(stemOf(path))].some((part) => words.has(part));
}

/** The files and folders that can be told from the holdout's command, less what any other work needs. */
function guessed(research: Research, command: string, files: Files, setup: string | null): string[] {
  const { allowed } = research;
  const folder = placeOf(research);
  const isAllowed = globMatcher(allowed);
  // The research's own folder may have any name.
  const isNamedSo = (path: string) => HELD_OUT.test(isWithin(folder, path) ? path.slice(folder.length) : path);
  const others = namesIn(files, {
    commands: [...commandsOf({ ...research, holdout: null }), setup ?? ''],
    folder,
    roots: files.paths.filter((path) => allowed.includes(path)),
    follows: (script) => !isNamedSo(script),
  });
  // Code that lies elsewhere is the project's own, which the holdout only puts to the test.
  const isHelper = (script: string, by: string) =>
    isNamedSo(script) || (folderOf(script) === folderOf(by) && !isAllowed(script));
  const own = namesIn(files, { commands: [command], folder, follows: isHelper });
  const [isPicked, isPickedByOthers] = [pickedBy(own, others), pickedBy(others, own)];
  const isMarked = (path: string) => isNamedSo(path) || (isPicked(path) && !isPickedByOthers(path));

  const isFile = new Set(files.paths);
  const withCode = new Set(files.paths.filter(isSource).flatMap(upFrom));
  const holdingNamed = new Set([...own.all, ...others.all].flatMap((path) => upFrom(folderOf(path))));
  const isOwnFolder = (path: string) => {
    if (isWithin(path, folder) || others.direct.has(path)) return false;
    if (isNamedSo(nameOf(path))) return isWithin(folder, path) || own.all.has(path);
    if (own.direct.has(path)) return !(withCode.has(path) && CODE_FOLDER.test(path));
    if (withCode.has(path) || holdingNamed.has(path)) return false;
    return isMarked(path) ? isWithin(folder, path) : own.all.has(path) && !others.all.has(path);
  };
  const folders = new Set([...new Set(files.paths.flatMap((path) => upFrom(folderOf(path))))].filter(isOwnFolder));
  const folderAround = (path: string) => upFrom(folderOf(path)).findLast((each) => folders.has(each));

  const isClaimed = (path: string) => {
    if (own.all.has(path) || folderAround(path)) return true;
    if (!isWithin(folder, path) || isSource(path) || DOCUMENT.test(path)) return false;
    return (
      isNamedSo(path) ||
      (isMarked(path) && !upFrom(folderOf(path)).some((each) => withCode.has(each) && isTestPath(`${each}/`)))
    );
  };
  const isNeeded = (path: string) => {
    if (allowed.includes(path) || others.direct.has(path) || path === research.file) return true;
    if (isNamedSo(path)) return false;
    if (MANIFEST.test(path) || isSettings(path)) return true;
    if (isMarked(path)) return false;
    if (others.all.has(path)) return true;
    // A wide glob, such as `**`, does not make the holdout's script or data the agent's work.
    const isPlainlyOwn = isSource(path)
      ? own.executed.has(path)
      : own.direct.has(path) || folderAround(path) || partsOf(stemOf(path)).includes('test');
    return isAllowed(path) && !isPlainlyOwn;
  };
  const claimed = [...isFile].filter(isClaimed);
  const needed = new Set(claimed.filter(isNeeded).flatMap(upFrom));
  const whole = (path: string) => {
    const around = folderAround(path);
    return around && !needed.has(around) ? around : path;
  };
  return claimed.filter((path) => !needed.has(path)).map(whole);
}

/** Whether the evaluator or the guard runs git. One that compares with an older commit would pass anything without it. */
export function readsHistory(research: Research, files: Files): boolean {
  const isAllowed = globMatcher(research.allowed);
  const commands = commandsOf({ ...research, holdout: null });
  return namesIn(files, { commands, folder: placeOf(research), follows: (script) => !isAllowed(script) }).usesGit;
}

/** Whether a research file gives a figure of the holdout's: beside its name, under its heading or in its column. */
function quotesHoldout(text: string): boolean {
  const prose = text.replace(/```[^`]*```|`[^`\n]*`/g, '');
  const hasFigure = (part: string) => /(?<![\w./-])\d/.test(part);
  const isHeaded = (part: string) => HELD_OUT.test(part.split('\n', 1).join()) && hasFigure(part);
  const sections = prose.split(/^(?=#)/m).filter((part) => part.startsWith('#'));
  const tables = prose.match(/(^\|.*\n?)+/gm) ?? [];
  return [...prose.split('\n'), ...sections, ...tables].some(isHeaded);
}

/** `logs` are the files that runs write beside the research, and `setup` is the owner's set-up command. */
export function hiddenOf(research: Research, files: Files, more: { logs: string[]; setup: string | null }): Hidden {
  const { holdout, holdoutFiles, scorer, file } = research;
  const named = holdoutFiles.map((glob) => glob.replace(/^\.?\/|\/(\*\*)?$/g, ''));
  const plain = named.filter((glob) => !/[*?[\]{}]/.test(glob));
  const isPlain = hiddenMatcher({ paths: plain, globs: [] });
  const globs = named.filter((glob) => !plain.includes(glob));
  const matches = globMatcher(globs);
  const paths = [
    ...plain,
    ...files.paths.filter((path) => (matches(path) && !isPlain(path)) || more.logs.includes(path)),
    ...(holdout !== null && named.length === 0 ? guessed(research, holdout, files, more.setup) : []),
    ...(scorer.kind === 'rubric' ? [scorer.rubric.path] : []),
    ...(file !== null && quotesHoldout(files.read(file) ?? '') ? [file] : []),
  ];
  return { paths: [...new Set(paths)].sort(), globs };
}

export function listOfHidden({ paths }: Hidden): string {
  const rest = paths.length - MOST_NAMED;
  return paths.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** What the owner is told when the run starts. `paths` are the project's files. */
export function notesOfHidden(research: Research, hidden: Hidden, paths: string[], logs: string[]): string[] {
  const { holdout, holdoutFiles, scorer, file } = research;
  const besides = [...logs, file, scorer.kind === 'rubric' ? scorer.rubric.path : null];
  const isGuess = holdout !== null && holdoutFiles.length === 0;
  const isFound = hidden.paths.some((path) => !besides.includes(path));
  const unmatched = holdoutFiles.filter((glob) => !paths.some(globMatcher([glob])));
  const amend = isGuess && isFound ? ' If those are not the right files, list them under `Holdout files`.' : '';
  return [
    ...(hidden.paths.length > 0 ? [`Out of the agents' sight: ${listOfHidden(hidden)}.${amend}`] : []),
    ...(isGuess && !isFound
      ? [
          "No file of the holdout's could be told from its command, so agents can read any that it has. List them under `Holdout files`.",
        ]
      : []),
    ...unmatched.map(
      (glob) => `${glob} is under \`Holdout files\`, but matches no file that is committed or under \`copy\`.`,
    ),
  ];
}
