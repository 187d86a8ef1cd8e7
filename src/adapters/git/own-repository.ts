// The repositories that a run makes for itself. They are written in git's oldest layout, which every git reads
// whatever the user's defaults are, and which takes no process to write: one is made anew before every job.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as shlex from 'shlex';
import type { Environment } from '../../system/environment.js';
import type { Identity } from './commits.js';
import type { Lender, Setting } from './lender.js';

/** A file in each of these git directories, which one that an agent has made lacks. */
export const MARK = 'autoresearch-made';
/** git names the address in its refusal. */
const NOWHERE = '/dev/null/autoresearch-delivers-the-work/';

/** Git LFS, fetching all content even where the user's checkout does without. */
export const LFS: Setting[] = Object.entries({
  'filter.lfs.process': 'git-lfs filter-process',
  'filter.lfs.required': 'true',
  'lfs.fetchinclude': '',
  'lfs.fetchexclude': '',
  'lfs.skipdownloaderrors': 'false',
});

/** Every file is there, as it is committed, and git notices every edit. */
export const PLAIN_FILES: Setting[] = Object.entries({
  'core.autocrlf': 'false',
  'core.eol': 'lf',
  'core.safecrlf': 'false',
  'core.fileMode': 'true',
  'core.symlinks': 'true',
  'core.precomposeUnicode': 'true',
  'core.ignoreStat': 'false',
  'core.trustctime': 'true',
  'core.checkStat': 'default',
  'core.fsmonitor': 'false',
  'core.untrackedCache': 'false',
  'core.splitIndex': 'false',
  'core.sparseCheckout': 'false',
  'index.sparse': 'false',
  'index.skipHash': 'false',
  'index.version': '2',
});

export function configText(settings: Setting[]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return settings
    .map(([key, value]) => {
      const [section, ...middle] = key.split('.');
      const name = middle.pop();
      return `[${section}${middle.length > 0 ? ` ${quoted(middle.join('.'))}` : ''}]\n\t${name} = ${quoted(value)}\n`;
    })
    .join('');
}

/** Has git refuse a push to any address that starts with one of these. */
function noPushTo(addresses: string[]): Setting[] {
  return addresses.map((address) => [`url.${NOWHERE}.pushInsteadOf`, address]);
}

/** A filter such as git-crypt keeps its key in the user's git directory. LFS finds its files beside borrowed objects. */
function borrowedSettings({ settings, gitDir }: Lender): Setting[] {
  const inLender = `export GIT_DIR=${shlex.quote(gitDir)} GIT_WORK_TREE="$PWD"; `;
  return settings.map(([key, value]) => {
    const [, kind] = /^filter\.(?!lfs\.).+\.(clean|smudge|process)$/.exec(key) ?? [];
    if (!kind || !value) return [key, value];
    return [key, `${kind === 'process' ? inLender : inLender.replaceAll('%', '%%')}${value}`];
  });
}

/** A git directory with the lender's objects if one is given, and no refs. `files` are by their paths in it. */
export function writeRepository(
  gitDir: string,
  lender: Pick<Lender, 'objectFormat'> & Partial<Lender>,
  settings: Setting[],
  files: Record<string, string> = {},
): void {
  const format =
    lender.objectFormat === 'sha1'
      ? {}
      : { 'core.repositoryFormatVersion': '1', 'extensions.objectFormat': lender.objectFormat };
  const all = {
    HEAD: 'ref: refs/heads/main\n',
    config: configText([['core.repositoryFormatVersion', '0'], ...Object.entries(format), ...settings]),
    [MARK]: '',
    'objects/info/alternates': lender.objects ? `${lender.objects}\n` : '',
    ...(lender.shallow && { shallow: lender.shallow }),
    ...files,
  };
  for (const folder of ['refs', 'hooks']) mkdirSync(join(gitDir, folder), { recursive: true });
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(gitDir, path)), { recursive: true });
    writeFileSync(join(gitDir, path), text);
  }
}

export interface Playground {
  lender: Lender;
  identity: Identity;
  ignores: string;
  commit: string;
  branch: string | null;
  settings: Setting[];
}

/** The `.git` of a checkout, for its agents and gates: all the history, and no way to push. We never run git in it. */
export function writePlayground(gitDir: string, { lender, identity, commit, branch, ...more }: Playground): void {
  const own = Object.entries({
    'core.bare': 'false',
    'core.logAllRefUpdates': 'true',
    ...(lender.hasHooksPath && { 'core.hooksPath': join(gitDir, 'hooks') }),
    'user.name': identity.name,
    'user.email': identity.email,
    'commit.gpgSign': 'false',
    'tag.gpgSign': 'false',
    // No flag gets `git push` past a value that it cannot read, and its refusal shows this one.
    'push.recurseSubmodules': 'nothing can be pushed from here, since autoresearch delivers the work',
    'gc.auto': '0',
    'maintenance.auto': 'false',
  });
  const settings = [...PLAIN_FILES, ...own, ...borrowedSettings(lender), ...LFS, ...more.settings];
  writeRepository(gitDir, lender, settings, {
    HEAD: branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`,
    ...(branch && { [`refs/heads/${branch}`]: `${commit}\n` }),
    ...(lender.refs && { 'packed-refs': `${lender.refs}\n` }),
    'info/exclude': more.ignores,
    'info/attributes': lender.attributes,
  });
}

/** Stands in for the user's own config file, which `git config --global` would change. It holds in any repository. */
export function globalConfig({ addresses }: Lender, env: Environment): string {
  const usual = [join(env.XDG_CONFIG_HOME ?? '~/.config', 'git/config'), '~/.gitconfig'];
  const files = env.GIT_CONFIG_GLOBAL ? [env.GIT_CONFIG_GLOBAL] : env.HOME ? usual : [];
  return configText([...noPushTo(addresses), ...files.map((file): Setting => ['include.path', file])]);
}
