import * as shlex from 'shlex';
import { isWithin } from '../../domain/text/folders.js';

/** A command that can be pasted into a shell. */
export function commandLine(args: string[]): string {
  return shlex.join(['autoresearch', ...args]);
}

/** `command` for an issue of `project`, so that it works in the folder where it is read. */
export function withProjectFlag(command: string, project: string): string {
  return isWithin(project, process.cwd()) ? command : `${command} -p ${shlex.quote(project)}`;
}
