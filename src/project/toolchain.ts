import type { CheckoutFolder } from './checkout-folder.js';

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
  /** For a tool whose gates fetch their own dependencies: a command that fetches the same. */
  fetch?: string;
  /** The workspace that it is a member of, where `setup` runs. */
  workspace?: CheckoutFolder;
  /** Where `setup` runs instead, for a package that uses the dependencies of the one around it. */
  outerPackage?: CheckoutFolder;
  /** The folders of the other members that must be built before it. */
  buildsFirst?: string[];
  /** The folders of the other members that name it as a dependency. */
  dependants?: string[];
  /** For a workspace: its members' folders, whose gates stand in where it has no tests of its own. */
  members?: string[];
}

export interface Detector {
  language: Language;
  sources: RegExp;
  /** Null when the checkout is no project in this language. */
  detect(checkout: CheckoutFolder): Toolchain | null;
}
