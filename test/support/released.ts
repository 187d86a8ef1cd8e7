import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../src/system/package-path.js';

/** Builds an earlier commit of this repository with its own dependencies, once for each `npm ci`. Returns its command. */
export async function buildRelease(commit) {
  const dir = packagePath(`node_modules/.cache/release-${commit}`);
  if (!existsSync(join(dir, 'built'))) {
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { recursive: true });
    await execa('git', ['archive', commit], { cwd: packagePath('.'), encoding: 'buffer' }).pipe('tar', [
      '-x',
      '-C',
      dir,
    ]);
    await execa('npm', ['ci', '--no-audit', '--no-fund'], { cwd: dir });
    await execa(process.execPath, ['scripts/build.mjs'], { cwd: dir });
    writeFileSync(join(dir, 'built'), '');
  }
  return join(dir, 'bin/autoresearch.js');
}
