import which from 'which';
import type { Gates } from '../domain/evidence/gate.js';
import type { Problem } from '../domain/text/problems.js';

const SHELL_WORDS = /^(cd|exit|set|export|source|if|for|while|case|exec|eval|command|unset|trap|ulimit|umask|time)$/;

/** The gates whose first word is a program that is not on `path`. */
export function missingTools(gates: Gates, path: string | undefined): Problem[] {
  return Object.entries(gates).flatMap(([name, command]) => {
    const [, tool] = /^\s*(?:(?!PATH=)\w+=[^\s"'`(]*\s+)*([\w.+-]+)(?:\s|$)/.exec(command) ?? [];
    if (!tool || tool === '.' || SHELL_WORDS.test(tool) || which.sync(tool, { path, nothrow: true })) return [];
    const fix = `Install it, or set gates.${name} in .autoresearch/config.yaml.`;
    return [{ cause: `The ${name} gate cannot start: ${tool} is not installed.`, fix }];
  });
}
