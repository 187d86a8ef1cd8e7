/** What a run's jobs may reach. */
export interface SandboxSettings {
  mode: 'guard' | 'strict' | 'off';
  /** Absolute paths that jobs may write besides. */
  write: string[];
  /** Secret-looking variables that agents get. */
  passEnv: string[];
}
