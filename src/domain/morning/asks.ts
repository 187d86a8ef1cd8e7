/** What a run asks of its owner. */
export interface Ask {
  /** The folder in which to type the command. */
  project: string;
  command: string;
  /** It is completed, and only waits to be merged. */
  isReady: boolean;
}

const landsLocally = ({ isReady, command }: Ask) => isReady && command.startsWith('autoresearch merge ');

/** A project's finished changes land with one command, so they share it. */
export function groupOf<A extends Ask>(ask: A, all: A[]): A[] {
  return landsLocally(ask) ? all.filter((other) => landsLocally(other) && other.project === ask.project) : [ask];
}

export function commandOf(group: Ask[]): string {
  const commands = group.map(({ command }) => command);
  return (group.length > 1 ? [...new Set(commands.flatMap((command) => command.split(' ')))] : commands).join(' ');
}
