import * as z from 'zod';
import { parseManifest, scriptsOf } from '../domain/evidence/exam/package-scripts.js';
import { type Checkout, table } from './checkout.js';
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

function readManifest(checkout: Checkout, path: string) {
  const text = checkout.text(path);
  const { packageManager, workspaces, ...lists } = manifestSchema.parse(parseManifest(text));
  return { scripts: scriptsOf(text), packageManager, workspaces, lists };
}

/** No variant writes a lockfile. */
function install(checkout: Checkout, manager: Manager, declared: string): string {
  const locked = checkout.has(...LOCKFILES[manager]);
  switch (manager) {
    case 'npm':
      return `npm ${locked ? 'ci' : 'install --no-package-lock'} --include=dev --no-audit --no-fund`;
    case 'pnpm':
      return `pnpm install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
    case 'bun':
      return `bun install ${locked ? '--frozen-lockfile' : '--no-save'}`;
    case 'yarn':
      if (checkout.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(declared)) return 'yarn install --immutable';
      return `yarn install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
  }
}

export const node: Detector = {
  language: 'typescript',
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  detect(checkout) {
    if (!checkout.has('package.json')) return null;
    const { scripts, packageManager, workspaces, lists } = readManifest(checkout, 'package.json');
    const manager =
      MANAGERS.find((name) => packageManager.startsWith(`${name}@`)) ??
      MANAGERS.find((name) => checkout.has(...LOCKFILES[name])) ??
      'npm';
    const gate = (name: string) => {
      if (!scripts.has(name)) return null;
      return manager === 'npm' && name === 'test' ? 'npm test' : `${manager} run ${name}`;
    };
    const isWorkspace = Boolean(workspaces) || checkout.has('pnpm-workspace.yaml');
    const members = isWorkspace ? checkout.files.filter((path) => path.endsWith('/package.json')) : [];
    const needsInstall = isWorkspace || Object.values(lists).some((list) => Object.keys(list).length > 0);
    return {
      gates: { build: gate('build'), lint: gate('lint'), test: gate('test') },
      lintOnlyReads:
        READING_LINTER.test(scripts.get('lint') ?? '') && !scripts.has('prelint') && !scripts.has('postlint'),
      setup: needsInstall ? install(checkout, manager, packageManager) : null,
      setupInputs: [
        JSON.stringify([lists, workspaces, members.map((path) => [path, readManifest(checkout, path).lists])]),
        checkout.text(...LOCKFILES[manager], 'pnpm-workspace.yaml'),
      ],
      artifacts: [
        ...(manager === 'yarn' ? ['/.yarn/install-state.gz', '/.yarn/unplugged/', '/.yarn/cache/', '/.pnp.*'] : []),
        // A project with a .gitignore has said for itself whether its output is committed.
        ...(checkout.has('.gitignore') ? [] : ['/coverage/', '*.tsbuildinfo', ...(gate('build') ? ['/dist/'] : [])]),
      ],
    };
  },
};
