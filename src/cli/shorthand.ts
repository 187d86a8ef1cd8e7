import type { Command } from 'commander';

/** `autoresearch 10` and `autoresearch -p dir 10` mean `start`. A misspelt command is left for commander to correct. */
export function withDefaultCommand(args: string[], program: Command): string[] {
  const [first] = args;
  if (first === undefined || ['-h', '--help', '-V', '--version'].includes(first)) return args;
  const names = program.commands.map((command) => command.name());
  if (!first.startsWith('-')) return /\d/.test(first) && !names.includes(first) ? ['start', ...args] : args;
  const takesValue = (flag = '') =>
    program.commands.some(({ options }) => options.some((o) => o.required && [o.short, o.long].includes(flag)));
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !takesValue(args[index - 1]));
  const named = args[at] ?? '';
  return names.includes(named) ? [named, ...args.toSpliced(at, 1)] : ['start', ...args];
}
