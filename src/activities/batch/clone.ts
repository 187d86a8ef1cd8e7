import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../../adapters/git/git.js';
import { openSource } from '../../adapters/platforms/index.js';
import type { BatchRequest } from '../../domain/batch/board.js';
import type { Environment } from '../../system/environment.js';
import { exclusive } from '../../system/exclusive.js';
import type { Home } from '../../system/home.js';
import { fetchTarget } from '../issue/prepare.js';

/** This host's own clone of a batch's project, at the target's tip so that its prompts are current. */
export function ensureClone(
  home: Home,
  env: Environment,
  { project, source, settings, remotes }: BatchRequest,
): Promise<string> {
  const dir = join(home.dir, 'clones', project.id);
  return exclusive(`clone ${dir}`, async () => {
    mkdirSync(dir, { recursive: true });
    const git = new Git(dir, env);
    if (!existsSync(join(dir, '.git', 'HEAD'))) await git.run(['init', '--quiet']);
    for (const [name, url] of Object.entries(remotes)) await git.run(['config', `remote.${name}.url`, url]);
    const { forge } = await openSource(source, { git, env });
    if (!forge) throw new Error('Local issues stay on their own host.');
    const { defaultBranch } = await forge.check();
    await git.run([
      'checkout',
      '--quiet',
      '--force',
      '--detach',
      await fetchTarget(forge, settings.targetBranch ?? defaultBranch),
    ]);
    return dir;
  });
}
