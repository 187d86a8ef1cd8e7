// What a project's commands, scripts and research file say of its holdout.
import { folderOf, isWithin } from '../text/folders.js';
import { globMatcher } from '../text/globs.js';
import { type Files, type Names, namedBy } from './named-files.js';
import type { Research } from './research.js';
import { commandsOf, researchFolder } from './scope.js';

const HELD_OUT = /h[eo]ld[-_ ]?out|留出|保留集/i;

/** Whether a path has a word such as "holdout" in it. The name of the research's own `folder` does not count. */
export const isNamedHoldoutIn = (folder: string, path: string) =>
  HELD_OUT.test(isWithin(folder, path) ? path.slice(folder.length) : path);

/** Whether a research file gives a figure of the holdout's: beside its name, under its heading or in its column. */
function quotesHoldout(text: string): boolean {
  const prose = text.replace(/```[^`]*```|`[^`\n]*`/g, '');
  const hasFigure = (part: string) => /(?<![\w./-])\d/.test(part);
  const isHeaded = (part: string) => HELD_OUT.test(part.split('\n', 1).join()) && hasFigure(part);
  const sections = prose.split(/^(?=#)/m).filter((part) => part.startsWith('#'));
  const tables = prose.match(/(^\|.*\n?)+/gm) ?? [];
  return [...prose.split('\n'), ...sections, ...tables].some(isHeaded);
}

export interface Survey {
  /** What the holdout's command names, and what all other work does. */
  own: Names;
  others: Names;
  /** The evaluator or the guard runs git. One that compares with an older commit would pass anything without it. */
  readsHistory: boolean;
  quotesHoldout: boolean;
}

/** All that is learnt by reading files. `setup` is the owner's set-up command. */
export function surveyOf(research: Research, files: Files, setup: string | null): Survey {
  const { allowed, holdout, file } = research;
  const folder = researchFolder(research);
  const isAllowed = globMatcher(allowed);
  const isNamedHoldout = (path: string) => isNamedHoldoutIn(folder, path);
  const commands = commandsOf({ ...research, holdout: null });
  // Code that lies elsewhere is the project's own, which the holdout only puts to the test.
  const isHelper = (script: string, by: string) =>
    isNamedHoldout(script) || (folderOf(script) === folderOf(by) && !isAllowed(script));
  return {
    own: namedBy(files, { commands: [holdout ?? ''], folder, follows: isHelper }),
    others: namedBy(files, {
      commands: [...commands, setup ?? ''],
      folder,
      roots: allowed,
      follows: (script) => !isNamedHoldout(script),
    }),
    readsHistory: namedBy(files, { commands, folder, follows: isHelper }).usesGit,
    quotesHoldout: file !== null && quotesHoldout(files.read(file) ?? ''),
  };
}
