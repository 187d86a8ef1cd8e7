import { isTestPath } from '../evidence/exam/paths.js';
import { protectedMatcher } from '../evidence/exam/protected.js';
import { reachOf } from '../evidence/exam/reach.js';
import { globMatcher } from '../text/globs.js';
import type { Research } from './research.js';

export function commandsOf({ scorer, guard, holdout }: Research): string[] {
  const scoring = scorer.kind === 'command' ? [scorer.command] : scorer.rubric.checks.map(({ command }) => command);
  return [...scoring, guard, holdout].flatMap((command) => command ?? []);
}

/** The research's folder, which is empty at the top of the repository. */
export const researchFolder = ({ dir }: Pick<Research, 'dir'>) => (dir === '.' ? '' : dir);

export function inFolder({ dir }: Research, path: string): string {
  return dir === '.' ? path : `${dir}/${path}`;
}

/** Tells the files that the research's commands execute. `manifest` is the package.json beside it, with their scripts. */
export function executedMatcher(research: Research, manifest: string | null): (path: string) => boolean {
  const { executes } = reachOf(commandsOf(research), (path) => (path === 'package.json' ? manifest : null));
  const prefix = inFolder(research, '');
  return (path) => path.startsWith(prefix) && executes(path.slice(prefix.length));
}

/**
 * The files that do the judging: the rubric, what the commands execute, and the forbidden ones. A file that
 * Allowed names outright is not among them, since a training script may be its own evaluator.
 */
export function evaluatorMatcher(research: Research, manifest: string | null): (path: string) => boolean {
  const isForbidden = globMatcher(research.forbidden);
  const isRun = executedMatcher(research, manifest);
  const rubric = research.scorer.kind === 'rubric' ? research.scorer.rubric.path : null;
  return (path) => path === rubric || isForbidden(path) || (isRun(path) && !research.allowed.includes(path));
}

/** Why an experiment may not change a path, or null if it may. */
export function scopeOf(
  research: Research,
  protect: string[],
  manifest: string | null,
): (path: string) => string | null {
  const isAllowed = globMatcher(research.allowed);
  const isEvaluator = evaluatorMatcher(research, manifest);
  // A skill under `.claude/` can be optimised, but `**` alone does not open such places.
  const isProtected = protectedMatcher({
    protect,
    allow: research.allowed.filter(protectedMatcher({ protect, allow: [] })),
  });
  const prefix = inFolder(research, '');
  return (path) => {
    if (isEvaluator(path) || path === research.file) return 'is forbidden, or part of the evaluator';
    if (!isAllowed(path) || isProtected(path)) return 'is outside the allowed files';
    const isTest = isTestPath(path.startsWith(prefix) ? path.slice(prefix.length) : path);
    return isTest && !research.allowed.includes(path) ? 'is a test' : null;
  };
}
