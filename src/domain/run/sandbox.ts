export type SandboxMode = 'guard' | 'strict' | 'off';

/** What a run's jobs may reach. */
export interface SandboxSettings {
  mode: SandboxMode;
  /** Absolute paths that jobs may write besides. */
  write: string[];
  /** Secret-looking variables that agents get, and under `strict` gates too. */
  passEnv: string[];
}
