// What a run's own repositories need to know of the one whose objects they borrow.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as shlex from 'shlex';
import { readIfPresent } from '../../system/files.js';
import { entriesOf, type Git } from './git.js';

export type Setting = [key: string, value: string];

export interface Lender {
  gitDir: string;
  objects: string;
  objectFormat: string;
  /** The commits at which a shallow history ends, one on a line. */
  shallow: string;
  /** Branches and tags, each as a line of its id and its name. */
  refs: string;
  /** The user's ignore rules that no commit holds. */
  ignores: string;
  attributes: string;
  /** Of the user's global attributes, only those that name a filter. */
  globalFilters: string;
  /** Filters, and the remote from which a partial clone gets what it lacks. */
  settings: Setting[];
  /** How the repository and its remotes are named in a push. */
  addresses: string[];
  hooksDir: string;
  hasHooksPath: boolean;
  hookSettings: Setting[];
  signsCommits: boolean;
}

const AS_CONFIGURED = { unpinned: true };
const PATHS = ['objects', 'shallow', 'info/exclude', 'info/attributes', 'hooks'];

/** A web address may have a token in the user's place. Any other keeps its user, as in `ssh://git@host`. */
export const withoutLogin = (url: string) =>
  url.replace(/^((?:\w+::)?[\w+-]*(?:http|ftp)s?:\/\/)[^/]*@/i, '$1').replace(/^([\w+]+:\/\/[^/:]*):[^/]*@/, '$1@');
export const isFilter = ([key]: Setting) => key.startsWith('filter.');
export const isOn = (value: string | undefined) => value !== undefined && !/^(false|no|off|0|)$/i.test(value);

/** In the order read, so that the last of one key wins. */
export async function settingsOf(git: Git, ...source: string[]): Promise<Setting[]> {
  const entries = entriesOf((await git.attempt(['config', ...source, '--list', '-z'], AS_CONFIGURED)).stdout);
  return entries.map((entry) => {
    const [key = '', ...value] = entry.split('\n');
    return [key, value.length > 0 ? value.join('\n') : 'true'];
  });
}

function promisorOf(settings: Map<string, string>): Setting[] {
  const marked = [...settings].find(([key, value]) => /^remote\..+\.promisor$/.test(key) && isOn(value))?.[0];
  const remote = marked?.replace(/\.promisor$/, '') ?? `remote.${settings.get('extensions.partialclone')}`;
  const url = settings.get(`${remote}.url`);
  if (!url) return [];
  return Object.entries({ url: withoutLogin(url), promisor: 'true', partialclonefilter: 'blob:none' }).map(
    ([name, value]) => [`remote.history.${name}`, value],
  );
}

/** A filter's script is the user's, not the copy that an agent can edit. */
function withUsersScripts([key, command]: Setting, top: string): Setting {
  const absolute = (word: string) => {
    const path = join(top, word);
    return /[./]/.test(word) && statSync(path, { throwIfNoEntry: false })?.isFile() ? shlex.quote(path) : word;
  };
  return [
    key,
    command.replace(/'[^']*'|"[^"]*"|\S+/g, (word) => (/^[\w.][\w./-]*$/.test(word) ? absolute(word) : word)),
  ];
}

export async function readLender(git: Git): Promise<Lender> {
  const paths = PATHS.flatMap((path) => ['--git-path', path]);
  const [places, refs, configured] = await Promise.all([
    git.run(['rev-parse', '--absolute-git-dir', '--show-object-format', ...paths], AS_CONFIGURED),
    git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
    settingsOf(git),
  ]);
  const [gitDir = '', objectFormat = '', ...found] = places.split('\n');
  const [objects = '', shallow = '', exclude = '', attributes = '', hooks = ''] = found.map((path) =>
    resolve(git.dir, path),
  );
  const settings = new Map(configured);
  const home = git.env.HOME ?? homedir();
  const pathOf = (key: string) => {
    const path = settings.get(key)?.replace(/^~(?=\/|$)/, home);
    return path ? resolve(git.dir, path) : null;
  };
  const globalFile = (key: string, name: string) =>
    readIfPresent(pathOf(key) ?? join(git.env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git', name)) ?? '';
  const filtered = globalFile('core.attributesfile', 'attributes').matchAll(/^(\S+).*\s(filter=\S+)/gm);
  const filters = [...settings].filter(isFilter).map((filter) => withUsersScripts(filter, git.dir));
  const urls = configured.flatMap(([key, url]) =>
    /^remote\..+\.(push)?url$/.test(key) ? withoutLogin(url).replace(/\.git\/?$/, '') : [],
  );
  return {
    gitDir,
    objects,
    objectFormat,
    shallow: readIfPresent(shallow) ?? '',
    refs,
    ignores: `${globalFile('core.excludesfile', 'ignore')}\n${readIfPresent(exclude) ?? ''}`,
    attributes: readIfPresent(attributes) ?? '',
    globalFilters: [...filtered].map(([, pattern, filter]) => `${pattern} ${filter}\n`).join(''),
    settings: [...filters, ...promisorOf(settings)],
    addresses: [git.dir, `file://${git.dir}`, dirname(objects), ...urls],
    hooksDir: hooks,
    hasHooksPath: settings.has('core.hookspath'),
    hookSettings: configured.filter(([key]) => key.startsWith('hook.')),
    signsCommits: isOn(settings.get('commit.gpgsign')),
  };
}
