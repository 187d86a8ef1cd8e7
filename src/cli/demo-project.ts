import { cpSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../adapters/git/git.js';
import { openSandbox } from '../adapters/sandbox/index.js';
import type { Environment } from '../system/environment.js';
import { packagePath } from '../system/package-path.js';

/** A small repository with a bug, its failing test, issue 1 and two scripted agents. */
export async function createDemoProject(env: Environment): Promise<string> {
  const dir = join(realpathSync(mkdtempSync(join(tmpdir(), 'autoresearch-'))), 'demo');
  const agent = { command: [process.execPath, packagePath('templates/demo/agent.mjs')] };
  // These agents are our own scripts, so the demo does without a sandbox where none can start.
  const sandbox = await openSandbox(env).then(
    () => 'guard',
    () => 'off',
  );
  const config = { agents: ['script-a', 'script-b'], customAgents: { 'script-a': agent, 'script-b': agent }, sandbox };
  cpSync(packagePath('templates/demo/project'), dir, { recursive: true });
  cpSync(packagePath('templates/demo/issues'), join(dir, '.autoresearch/issues'), { recursive: true });
  writeFileSync(join(dir, '.autoresearch/config.yaml'), JSON.stringify(config, null, 2));
  const git = new Git(dir, env, [
    'user.name=autoresearch',
    'user.email=autoresearch@localhost',
    'commit.gpgSign=false',
  ]);
  await git.runAll(
    ['init', '--quiet'],
    ['add', '--force', '--', '.', ':!.autoresearch'],
    ['commit', '--quiet', '-m', 'chore: start'],
  );
  return dir;
}
