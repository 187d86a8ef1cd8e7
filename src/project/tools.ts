import which from 'which';
import { type Gates, isOfAnotherProject } from '../domain/evidence/gate.js';
import type { Problem } from '../domain/text/problems.js';

const SHELL_WORDS = /^(cd|exit|set|export|source|if|for|while|case|exec|eval|command|unset|trap|ulimit|umask|time)$/;

/** The gates whose first word is a program that is not on `path`. */
export function missingTools(gates: Gates, path: string | undefined): Problem[] {
  return Object.entries(gates).flatMap(([name, command]) => {
    const [, tool] = /^\s*(?:cd \S+ && )?(?:(?!PATH=)\w+=[^\s"'`(]*\s+)*([\w.+-]+)(?:\s|$)/.exec(command) ?? [];
    if (!tool || tool === '.' || SHELL_WORDS.test(tool) || which.sync(tool, { path, nothrow: true })) return [];
    const fix = `Install it, or set gates${isOfAnotherProject(name) ? '' : `.${name}`} in .autoresearch/config.yaml.`;
    return [{ cause: `The ${name} gate cannot start: ${tool} is not installed.`, fix }];
  });
}

/** What Go, Cargo, Maven, Gradle and their wrappers say of dependencies that are not to be had, or of their own age. */
const NOT_THE_CODE = new RegExp(
  [
    'could not (be )?resolve|non-resolvable|failed to (download|fetch|get|load source)|no matching package|no cached version',
    'dial tcp|module lookup disabled|unknownhostexception|unable to access|could not (transfer|download)',
    'requires (go >=|rustc)|invalid go version|unknown directive|is not in GOROOT|feature `edition\\d+` is required',
    'invalid (target|source) release|release version \\d+ not supported|unsupported class file',
  ].join('|'),
  'i',
);

/** A line, of a fetch that has failed, which shows that no edit to the code would mend it. */
export function machineFaultIn(output: string): string | null {
  const requirements: string[] =
    /^Not installed: (.+)/m
      .exec(output)?.[1]
      ?.toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const lacksOne = (line: string) => requirements.includes(/No module named '([a-z\d]+)/.exec(line)?.[1] ?? '');
  return output.split('\n').findLast((line) => NOT_THE_CODE.test(line) || lacksOne(line)) ?? null;
}
