export type Environment = Record<string, string>;

/** The variables that are set, from `process.env` or the like. */
export function environmentOf(variables: Record<string, string | undefined>): Environment {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
}
