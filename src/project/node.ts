import * as z from 'zod';
import { parseManifest, scriptsOf } from '../domain/evidence/exam/package-scripts.js';
import { type CheckoutFolder, table } from './checkout-folder.js';
import { dependantsOf, membersOf, workspaceAround } from './node-workspace.js';
import type { Detector } from './toolchain.js';

const manifestSchema = z.object({
  packageManager: z.string().catch(''),
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  peerDependencies: table,
  overrides: table,
  resolutions: table,
  workspaces: z.unknown().optional(),
});

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const MANAGERS = ['pnpm', 'yarn', 'bun', 'npm'] as const;
type Manager = (typeof MANAGERS)[number];

/** One known checker, with no flag that makes it write. */
const READING_LINTER =
  /^(eslint|oxlint|stylelint|standard|biome (check|lint|ci)|node --check)(?!.*(--fix|--write|--apply))( [^;&|>]*)?$/;

function readManifest(checkout: CheckoutFolder, path: string) {
  const text = checkout.text(path);
  const { packageManager, workspaces, ...lists } = manifestSchema.parse(parseManifest(text));
  return { scripts: scriptsOf(text), packageManager, workspaces, lists };
}

/** No variant writes a lockfile. */
function install(checkout: CheckoutFolder, manager: Manager, declared: string): string {
  const locked = checkout.has(...LOCKFILES[manager]);
  switch (manager) {
    case 'npm':
      return `npm ${locked ? 'ci' : 'install --no-package-lock'} --include=dev --no-audit --no-fund`;
    case 'pnpm':
      return `pnpm install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
    case 'bun':
      return `bun install ${locked ? '--frozen-lockfile' : '--no-save'}`;
    case 'yarn':
      if (
        checkout.has('.yarnrc.yml') ||
        /^__metadata:/m.test(checkout.text('yarn.lock')) ||
        /^yarn@(?!1\.)/.test(declared)
      )
        return 'yarn install --immutable';
      return `yarn install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
  }
}

const isEmpty = (lists: Record<string, object>) => Object.values(lists).every((list) => Object.keys(list).length === 0);

function installation(root: CheckoutFolder) {
  const { packageManager, workspaces, lists } = readManifest(root, 'package.json');
  const manager =
    MANAGERS.find((name) => packageManager.startsWith(`${name}@`)) ??
    MANAGERS.find((name) => root.has(...LOCKFILES[name])) ??
    (root.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  const isWorkspace = Boolean(workspaces) || root.has('pnpm-workspace.yaml');
  const members = isWorkspace ? root.files.filter((path) => path.endsWith('/package.json')) : [];
  // Yarn 2 and later run no script before an install.
  const needsInstall = isWorkspace || !isEmpty(lists) || (manager === 'yarn' && root.has('yarn.lock'));
  return {
    manager,
    setup: needsInstall ? install(root, manager, packageManager) : null,
    setupInputs: [
      JSON.stringify([lists, workspaces, members.map((path) => [path, readManifest(root, path).lists])]),
      root.text(...LOCKFILES[manager], 'pnpm-workspace.yaml'),
    ],
  };
}

export const node: Detector = {
  language: 'typescript',
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  detect(checkout) {
    if (!checkout.has('package.json', 'pnpm-workspace.yaml')) return null;
    const { scripts, lists: own } = readManifest(checkout, 'package.json');
    const workspace = workspaceAround(checkout);
    // A package with no dependencies of its own uses those of the one around it.
    const outerPackage = isEmpty(own) ? checkout.outer.find((each) => each.has('package.json')) : undefined;
    const root = workspace ?? outerPackage ?? checkout;
    const { manager, setup, setupInputs } = installation(root);
    const gate = (name: string) => {
      if (!scripts.has(name)) return null;
      return manager === 'npm' && name === 'test' ? 'npm test' : `${manager} run ${name}`;
    };
    return {
      gates: { build: gate('build'), lint: gate('lint'), test: gate('test') },
      lintOnlyReads:
        READING_LINTER.test(scripts.get('lint') ?? '') && !scripts.has('prelint') && !scripts.has('postlint'),
      setup,
      setupInputs,
      workspace,
      outerPackage,
      buildsFirst: workspace && membersOf(workspace, checkout.folder),
      dependants: workspace && dependantsOf(workspace, checkout),
      members: membersOf(checkout),
      artifacts: [
        ...(manager === 'yarn' ? ['/.yarn/install-state.gz', '/.yarn/unplugged/', '/.yarn/cache/', '/.pnp.*'] : []),
        // A project with a .gitignore has said for itself whether its output is committed.
        ...([checkout, ...checkout.outer].some((each) => each.has('.gitignore'))
          ? []
          : ['/coverage/', '*.tsbuildinfo', ...(gate('build') ? ['/dist/'] : [])]),
      ],
    };
  },
};
