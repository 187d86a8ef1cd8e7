// Builds dist/: compiled sources, the workflow bundle and a build id. Prints to stderr only.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ensureDependencies } from './dependencies.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

function digest(...folders) {
  const sources = folders
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.ts'));
  const hash = createHash('sha256');
  for (const path of ['package.json', 'package-lock.json', 'tsconfig.json', 'scripts/build.mjs', ...sources.sort()]) {
    hash.update(`${path}\0`).update(readFileSync(join(root, path)));
  }
  return hash.digest('hex').slice(0, 16);
}

function built(name) {
  return existsSync(join(dist, name)) ? readFileSync(join(dist, name), 'utf8') : null;
}

async function bundle(out) {
  const stamp = `// ${digest('src/workflows', 'src/domain')}\n`;
  const previous = built('workflow-bundle.id') === stamp && built('workflow-bundle.js');
  writeFileSync(join(out, 'workflow-bundle.id'), stamp);
  if (previous) return previous;
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const workflowsPath = join(out, 'workflows/index.js');
  const workflowInterceptorModules = [join(out, 'workflows/interceptors.js')];
  return (await bundleWorkflowCode({ workflowsPath, workflowInterceptorModules, logger: new DefaultLogger('WARN') }))
    .code;
}

/** Parts of libraries that only some commands use. Left out of the bundle, they are not read at every start. */
const SELDOM_USED = [
  '@temporalio/envconfig',
  '../worker.js',
  '@octokit/*',
  'bottleneck',
  'turndown',
  'marked',
  'jstat',
  'undici',
];

/** Every command starts the CLI and every job a supervisor, and one file loads much faster than hundreds. */
async function bundlePrograms(out) {
  const { build } = await import('esbuild');
  await build({
    entryPoints: { cli: join(out, 'cli/main.js'), supervisor: join(out, 'adapters/jobs/supervisor.js') },
    outdir: out,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minifyWhitespace: true,
    supported: { 'dynamic-import': false },
    external: SELDOM_USED,
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: `'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
    legalComments: 'eof',
    logLevel: 'error',
  });
}

/** Builds beside dist/ and swaps, so that a failed build or a removed source leaves nothing stale. */
async function build(id) {
  console.error('Building…');
  const out = join(root, 'dist.next');
  rmSync(out, { recursive: true, force: true });
  const tsc = [join(root, 'node_modules/typescript/bin/tsc'), '--outDir', out];
  if (spawnSync(process.execPath, tsc, { cwd: root, stdio: ['ignore', 2, 2] }).status !== 0) process.exit(1);
  writeFileSync(join(out, 'workflow-bundle.js'), await bundle(out));
  await bundlePrograms(out);
  const { configJsonSchema } = await import(pathToFileURL(join(out, 'config/schema.js')).href);
  writeFileSync(join(out, 'config.schema.json'), configJsonSchema());
  writeFileSync(join(out, 'build-id'), id);
  rmSync(dist, { recursive: true, force: true });
  renameSync(out, dist);
}

ensureDependencies(root);
const id = digest('src');
if (built('build-id') !== id) await build(id);
