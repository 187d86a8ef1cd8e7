import type { Checkout } from './checkout.js';

export type Language = 'go' | 'python' | 'rust' | 'typescript' | 'java';

/** What one language contributes to a project. */
export interface Toolchain {
  gates: { build?: string | null; lint?: string | null; test?: string | null };
  /** The linter writes nothing that the tests could see, so it may run beside them. */
  lintOnlyReads?: boolean;
  setup?: string | null;
  /** The texts that decide what `setup` installs. */
  setupInputs?: string[];
  artifacts?: string[];
}

export interface Detector {
  language: Language;
  sources: RegExp;
  /** Null when the checkout is no project in this language. */
  detect(checkout: Checkout): Toolchain | null;
}
