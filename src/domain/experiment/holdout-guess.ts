// Which files are the holdout's, where the owner has not said.
import { isSettings, isSource, isTestFile, isTestPath } from '../evidence/exam/paths.js';
import { folderOf, isWithin, upFrom } from '../text/folders.js';
import { globMatcher } from '../text/globs.js';
import { isNamedHoldoutIn, type Survey } from './holdout-survey.js';
import { type Names, nameOf } from './named-files.js';
import type { Research } from './research.js';
import { researchFolder } from './scope.js';

/** Set-up needs these, whoever names them. */
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[^/]*\.lock|pnpm-[\w-]+\.yaml|\w*[mM]akefile|pyproject\.toml|setup\.(py|cfg)|[\w-]*requirements[\w-]*\.txt|Cargo\.toml|go\.(mod|sum)|pom\.xml|[^/]*\.gradle(\.kts)?|\.git\w+|\.env)$/;
/** In `evaluate.py test`, the word is a split's name and not the folder of the project's tests. */
const CODE_FOLDER = /(^|\/)(tests?|specs?|__tests__|src|lib|app|scripts?|bench\w*)$/;
const DOCUMENT = /\.(md|rst)$/;
const OPEN_SPLITS = ['dev', 'val', 'valid', 'validation'];
const UNSEEN = ['unseen', 'hidden', 'secret', 'private', 'blind'];

const partsOf = (name: string) => name.toLowerCase().split(/[-_. ]/);
const stemOf = (path: string) => nameOf(path).replace(/(?<=.)\.\w+$/, '');
const hasPart = (path: string, words: string[]) => partsOf(stemOf(path)).some((part) => words.includes(part));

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
export function guessHoldoutFiles(research: Research, paths: string[], { own, others }: Survey): string[] {
  const { allowed } = research;
  const folder = researchFolder(research);
  const isAllowed = globMatcher(allowed);
  const isNamedHoldout = (path: string) => isNamedHoldoutIn(folder, path);
  const [isPicked, isPickedByOthers] = [pickedBy(own, others), pickedBy(others, own)];
  // A script that serves both names the files of both. Beside dev.csv, test.csv is the holdout's, unless another is named so.
  const data = new Set([...own.all].filter((path) => !isSource(path) && !DOCUMENT.test(path)));
  const isThirdSplit = [...data].some((path) => hasPart(path, OPEN_SPLITS)) && ![...data].some(isNamedHoldout);
  const looksUnseen = (path: string) =>
    data.has(path) && (hasPart(path, UNSEEN) || (isThirdSplit && hasPart(path, ['test'])));
  const isMarked = (path: string) =>
    isNamedHoldout(path) || ((isPicked(path) || looksUnseen(path)) && !isPickedByOthers(path));

  const withCode = new Set(paths.filter(isSource).flatMap(upFrom));
  const isFixture = (path: string) =>
    upFrom(folderOf(path)).some((each) => withCode.has(each) && isTestPath(`${each}/`));
  const holdingNamed = new Set([...own.all, ...others.all].flatMap((path) => upFrom(folderOf(path))));
  const isOwnFolder = (path: string) => {
    if (isWithin(path, folder) || others.direct.has(path)) return false;
    if (isNamedHoldout(nameOf(path))) return isWithin(folder, path) || own.all.has(path);
    if (own.direct.has(path)) return !(withCode.has(path) && CODE_FOLDER.test(path));
    if (withCode.has(path) || holdingNamed.has(path)) return false;
    return isMarked(path) ? isWithin(folder, path) && !isFixture(path) : own.all.has(path) && !others.all.has(path);
  };
  const folders = new Set([...new Set(paths.flatMap((path) => upFrom(folderOf(path))))].filter(isOwnFolder));
  const folderAround = (path: string) => upFrom(folderOf(path)).findLast((each) => folders.has(each));

  const isClaimed = (path: string) => {
    if (own.all.has(path) || folderAround(path)) return true;
    if (!isWithin(folder, path) || isSource(path) || DOCUMENT.test(path)) return false;
    return isNamedHoldout(path) || (isMarked(path) && !isFixture(path));
  };
  const isNeeded = (path: string) => {
    if (allowed.includes(path) || others.direct.has(path) || path === research.file) return true;
    if (isNamedHoldout(path)) return false;
    if (MANIFEST.test(path) || isSettings(path)) return true;
    // A guard that finds no test may pass, so the baseline would not show this mistake.
    if (isTestFile(path) && !folderAround(path)) return !research.holdout?.includes(nameOf(path));
    if (isMarked(path)) return false;
    // An input that the command names outright outweighs a mention deep in the project's code.
    const isInput = own.direct.has(path) && !own.executed.has(path);
    if ((isInput ? others.near : others.all).has(path)) return true;
    // A wide glob, such as `**`, does not make the holdout's script or data the agent's work.
    const isPlainlyOwn = isSource(path)
      ? own.executed.has(path)
      : own.direct.has(path) || folderAround(path) || hasPart(path, ['test']);
    return isAllowed(path) && !isPlainlyOwn;
  };
  const claimed = paths.filter(isClaimed);
  const needed = new Set(claimed.filter(isNeeded).flatMap(upFrom));
  const whole = (path: string) => {
    const around = folderAround(path);
    return around && !needed.has(around) ? around : path;
  };
  return claimed.filter((path) => !needed.has(path)).map(whole);
}
