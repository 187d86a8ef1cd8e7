import { clip } from '../../text/text.js';
import { type ExamReport, type FileChange, fileName } from './change.js';
import { MAKEFILE, parseMakefile } from './makefile.js';
import { scriptsOf } from './package-scripts.js';
import { isExecuted, isShellScript, type Reach } from './reach.js';
import { onlyExtends } from './shell.js';
import { isTestPath } from './suite.js';

type IsGone = (path: string) => boolean;

/** A gate may also run the product itself, as a smoke test, and changing the product is the job. */
export const TOOLING =
  /(^|\/)(scripts?|tools?|\.?ci|hack|tasks)\/|(^|[/_.-])(tests?|check|lint|build|verify|run|gate|gradlew|mvnw)([_.-][^/]*)?$/;
const MAKE_OVERRIDES = /^(\.IGNORE|\.ONESHELL|\.SHELLFLAGS|\.DEFAULT_GOAL|SHELL|MAKEFLAGS)\b.*/gm;

const quote = (script: string) => `\`${clip(script, 120)}\``;
const codeLines = (text: string | null) =>
  (text ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !/^(#(?!!)|\/\/)/.test(line));

function packageProblems({ before, after }: FileChange, names: string[], isGone: IsGone): string[] {
  const [was, now] = [scriptsOf(before), scriptsOf(after)];
  return names.flatMap((name) => {
    const [old, fresh] = [was.get(name), now.get(name)];
    if (old === undefined)
      return fresh ? [`the new script "${name}" (${quote(fresh)}) would run as part of a gate`] : [];
    if (fresh === undefined) return [`the script "${name}", which a gate runs, was removed`];
    if (onlyExtends(old, fresh, isGone)) return [];
    return [`the script "${name}", which a gate runs, was changed from ${quote(old)} to ${quote(fresh)}`];
  });
}

function makeProblems({ before, after }: FileChange, names: string[], isGone: IsGone): string[] {
  const [was, now] = [parseMakefile(before), parseMakefile(after)];
  const changed = names.filter((name) => {
    const [old, fresh] = [was.get(name), now.get(name)];
    return !(
      fresh &&
      old?.prerequisites.every((needed) => fresh.prerequisites.includes(needed) || isGone(needed)) &&
      old.recipe.every((line, at) => onlyExtends(line, fresh.recipe[at] ?? '', isGone))
    );
  });
  const [oldOverrides, newOverrides] = [before, after].map((text) => text?.match(MAKE_OVERRIDES)?.join() ?? '');
  // Of two recipes for one target, make runs only the later.
  const headings = (text: string | null, name: string) =>
    (text ?? '').split(/\n(?!\t)/).filter((rule) => rule.startsWith(`${name}:`) && /\n\t|;/.test(rule)).length;
  const replaced = names.filter((name) => headings(after, name) > Math.max(1, headings(before, name)));
  return [
    ...[...new Set([...changed, ...replaced])].map((name) => `the target "${name}", which a gate runs, was changed`),
    ...(names.length && oldOverrides !== newOverrides ? ['the way make runs the targets of a gate was changed'] : []),
  ];
}

function programProblems({ path, before, after }: FileChange, isGone: IsGone): string[] {
  const [was, now] = [codeLines(before), codeLines(after)];
  if (isShellScript(path, before ?? '')) {
    // Without `set -e`, a line added at the end would decide the exit status.
    const mayGrow =
      /^set -\w*e/m.test(before ?? '') && !now.slice(was.length).some((line) => /\b(exit|trap)\b/.test(line));
    const isKept = was.every((line, at) => onlyExtends(line, now[at] ?? '', isGone));
    if (isKept && (now.length === was.length || mayGrow)) return [];
  } else if (!TOOLING.test(path) && !isTestPath(path)) {
    return [];
  } else if (isTestPath(path)) {
    const exits = (lines: string[]) => lines.filter((line) => /\bexit\((0|)\)|\bexitCode = 0/.test(line)).length;
    // One that asserts is a test, and is judged as one. One that lists tests may list more.
    const isKept = /\b(assert|expect)/.test(before ?? '') || was.every((line) => now.includes(line));
    if (isKept && exits(now) <= exits(was)) return [];
  } else if (was.join('\n') === now.join('\n')) {
    return [];
  }
  return [`this script, which a gate runs, was ${after === null ? 'deleted' : 'changed'}`];
}

/** Changes to the package scripts, Makefile targets and script files behind the gates. */
export function inspectScripts(changes: FileChange[], base: Reach, now: Reach): ExamReport {
  const isGone = (path: string) => changes.some((change) => change.path === path && change.after === null);
  const problemsOf = (change: FileChange) => {
    const names = base.names.get(change.path) ?? [];
    if (fileName(change.path) === 'package.json') return packageProblems(change, names, isGone);
    if (MAKEFILE.test(change.path)) return makeProblems(change, names, isGone);
    return isExecuted(change.path, base.commands) ? programProblems(change, isGone) : [];
  };
  const weakenings = changes
    .filter(({ before }) => before !== null)
    .flatMap((change) => problemsOf(change).map((problem) => ({ path: change.path, problem })));
  const known = base.commands.split('\n');
  const added = codeLines(now.commands).filter((line) => !known.some((old) => old.trim() === line));
  const remarks = weakenings.length ? [] : added.map((line) => `The gates now also run ${quote(line)}.`);
  return { weakenings, remarks };
}
