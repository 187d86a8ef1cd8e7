import * as shlex from 'shlex';

/** A command that can be pasted into a shell. */
export function commandLine(args: string[]): string {
  return shlex.join(['autoresearch', ...args]);
}
