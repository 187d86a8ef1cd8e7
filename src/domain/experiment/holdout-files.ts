// Which files are kept from agents, and what the owner is told of them.
import { upFrom } from '../text/folders.js';
import { globMatcher } from '../text/globs.js';
import { guessHoldoutFiles } from './holdout-guess.js';
import type { Survey } from './holdout-survey.js';
import type { Research } from './research.js';

/** What a run keeps out of sight, from the top of the repository. */
export interface Hidden {
  /** Files, and folders with all that is in them. */
  paths: string[];
  /** The owner's, which also cover files that do not exist yet. */
  globs: string[];
}

const MOST_NAMED = 8;

export function hiddenMatcher({ paths, globs }: Hidden): (path: string) => boolean {
  const [listed, matches] = [new Set(paths), globMatcher(globs)];
  return (path) => upFrom(path).some((each) => listed.has(each)) || matches(path);
}

/** `paths` are the project's files, and `logs` those that runs write beside the research. */
export function hiddenOf(research: Research, paths: string[], survey: Survey, logs: string[]): Hidden {
  const { holdout, holdoutFiles, scorer, file } = research;
  const named = holdoutFiles.map((glob) => glob.replace(/^\.?\/|\/(\*\*)?$/g, ''));
  const plain = named.filter((glob) => !/[*?[\]{}]/.test(glob));
  const isPlain = hiddenMatcher({ paths: plain, globs: [] });
  const globs = named.filter((glob) => !plain.includes(glob));
  const matches = globMatcher(globs);
  const found = [
    ...plain,
    ...paths.filter((path) => (matches(path) && !isPlain(path)) || logs.includes(path)),
    ...(holdout !== null && named.length === 0 ? guessHoldoutFiles(research, paths, survey) : []),
    ...(scorer.kind === 'rubric' ? [scorer.rubric.path] : []),
    ...(file !== null && survey.quotesHoldout ? [file] : []),
  ];
  return { paths: [...new Set(found)].sort(), globs };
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
