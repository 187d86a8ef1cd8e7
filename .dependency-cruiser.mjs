// The direction of imports. `npm run lint` checks it, and docs/architecture.md explains it.

/** From the top down. Each imports only from itself and from those after it. */
const LAYERS = [
  'cli/|worker\\.ts',
  'client\\.ts|client/|report/|doctor/',
  'workflows/',
  'activities/',
  'runs/',
  'service/',
  'research/',
  'project/',
  'config/',
  'adapters/',
  'system/',
  'domain/',
];

const anyOf = (layers) => `^src/(${layers.join('|')})`;
const TEMPORAL = '@temporalio/';

const rules = [
  ...LAYERS.slice(1).map((layer, above) => ({
    name: 'imports-point-down',
    from: { path: anyOf([layer]) },
    to: { path: anyOf(LAYERS.slice(0, above + 1)) },
  })),
  { name: 'every-file-has-a-layer', from: {}, to: { path: '^src/', pathNot: anyOf(LAYERS) } },
  { name: 'no-cycle-between-folders', scope: 'folder', from: { path: '^src/' }, to: { circular: true } },
  // The rule above counts a folder's subfolders as part of it, so it cannot see this kind of cycle.
  {
    name: 'no-import-from-the-parent-folder',
    from: { path: '^(src/.+)/[^/]+/[^/]+$' },
    to: { path: '^$1/[^/]+$' },
  },
  {
    name: 'workflows-are-deterministic',
    from: { path: '^src/workflows/' },
    to: { pathNot: ['^src/(workflows/|domain/|activities/types\\.ts)', `${TEMPORAL}workflow`] },
  },
  { name: 'domain-is-pure', from: { path: '^src/domain/' }, to: { dependencyTypes: ['core'] } },
  { name: 'low-layers-know-no-temporal', from: { path: anyOf(LAYERS.slice(6)) }, to: { path: TEMPORAL } },
  { name: 'own-imports-resolve', from: {}, to: { path: '^\\.', couldNotResolve: true } },
];

export default {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  // TypeScript 7 has no API for the cruiser to parse with.
  options: { parser: 'swc', doNotFollow: { path: 'node_modules' } },
};
