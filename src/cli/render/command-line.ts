/** A command that can be pasted into a shell. */
export function commandLine(args: string[]): string {
  const quoted = args.map((arg) => (/^[\p{L}\d_./=-]+$/u.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`));
  return ['autoresearch', ...quoted].join(' ');
}
