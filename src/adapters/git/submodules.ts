import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine } from '../../domain/text/text.js';
import { digest } from '../../system/digest.js';
import { exclusive } from '../../system/exclusive.js';
import { asVariables, Git } from './git.js';
import { type Lender, settingsOf, withoutLogin } from './lender.js';
import { writeRepository } from './own-repository.js';

export interface Submodule {
  name: string;
  path: string;
  commit: string;
  /** As `.gitmodules` gives it, made absolute. */
  declaredUrl: string;
  /** The user's own, where they have set one. */
  fetchUrl: string;
  /** The same with no login, for files that jobs can read. */
  url: string;
  /** False with `update = none`. */
  isWanted: boolean;
}

interface Stores {
  source: Git;
  lender: Lender;
  storesDir: string;
}

/** `../lib.git` is beside the superproject's own address. */
function absoluteUrl(url: string, base: string): string {
  if (url.startsWith('./')) return absoluteUrl(url.slice(2).replace(/^(?!\.)/, `${base}/`), base);
  if (!url.startsWith('../')) return url;
  const parent = base.replace(/[^/:]+\/*$/, '');
  return url.startsWith('../../') ? absoluteUrl(url.slice(3), parent) : `${parent}${url.slice(3)}`;
}

/** Those that `.gitmodules` declares and that the commit points at. */
export async function submodulesAt(git: Git, commit: string): Promise<Submodule[]> {
  const declared = new Map(await settingsOf(git, '--blob', `${commit}:.gitmodules`));
  const names = [...declared.keys()].flatMap((key) => /^submodule\.(.+)\.path$/.exec(key)?.[1] ?? []);
  if (names.length === 0) return [];
  const pathOf = (name: string) => declared.get(`submodule.${name}.path`)?.replace(/\/$/, '') ?? '';
  const [own, tree] = await Promise.all([
    settingsOf(git).then((settings) => new Map(settings)),
    git.ask(['--literal-pathspecs', 'ls-tree', '--full-tree', '-z', commit, '--', ...names.map(pathOf)]),
  ]);
  const links = [...(tree ?? '').matchAll(/160000 commit (\w+)\t([^\0]+)/g)];
  const remote = own.get('remote.origin.url') ?? [...own].find(([key]) => /^remote\..+\.url$/.test(key))?.[1];
  return names.flatMap((name) => {
    const [, pointer, path] = links.find((link) => link[2] === pathOf(name)) ?? [];
    const key = (last: string) => `submodule.${name}.${last}`;
    const declaredUrl = absoluteUrl(declared.get(key('url')) ?? '', remote ?? git.dir);
    const isWanted = (own.get(key('update')) ?? declared.get(key('update'))) !== 'none';
    const fetchUrl = own.get(key('url')) ?? declaredUrl;
    return pointer && path
      ? { name, path, commit: pointer, declaredUrl, fetchUrl, url: withoutLogin(fetchUrl), isWanted }
      : [];
  });
}

function gitAt({ env }: Git, dir: string, gitDir: string): Git {
  return new Git(dir, env, [], { GIT_DIR: gitDir, GIT_WORK_TREE: dir });
}

/** A store lies in the run's folder, so its address has no login. Only our own git gets that. */
function storeAt({ source, storesDir }: Stores, url: string): Git {
  const [dir, bare] = [join(storesDir, digest(url)), withoutLogin(url)];
  const login = bare === url ? {} : asVariables(source.env, [[`url.${url}.insteadOf`, bare]]);
  return gitAt(source, dir, dir).with({ place: login });
}

/** The run's copy of the branches and tags at `url`, with why it could not be brought up to date. */
export function fetchStore(stores: Stores, url: string, isFromAgent = false) {
  const store = storeAt(stores, url);
  const { dir } = store;
  return exclusive(dir, async () => {
    if (!existsSync(join(dir, 'HEAD')))
      writeRepository(dir, { objectFormat: stores.lender.objectFormat }, [['remote.origin.url', withoutLogin(url)]]);
    const refs = ['+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*'];
    // As in `git submodule`, an address that no person gave may not be a folder on this machine.
    const env = { GIT_PROTOCOL_FROM_USER: isFromAgent ? '0' : '1' };
    const { ok, stderr } = await store.attempt(['fetch', '--quiet', '--prune', 'origin', ...refs], { env });
    return { store, error: ok ? null : oneLine(stderr, 300) };
  });
}

/** git in a repository that has the submodule's commit: the user's own, or else one fetched for the run. Or why none has. */
export async function holderOfCommit(stores: Stores, submodule: Submodule): Promise<Git | string> {
  const { source, lender } = stores;
  const { name, path, commit } = submodule;
  const urls = [...new Set([submodule.fetchUrl, submodule.declaredUrl])];
  const [checkedOut, module] = [join(source.dir, path), join(lender.gitDir, 'modules', name)];
  const known = [
    gitAt(source, checkedOut, join(checkedOut, '.git')),
    gitAt(source, module, module),
    ...urls.map((url) => storeAt(stores, url)),
  ];
  for (const git of known) if (existsSync(git.dir) && (await git.commitOf(commit))) return git;
  let why = '';
  for (const url of urls) {
    const { store, error } = await fetchStore(stores, url);
    // It may be on no branch, as the head of a pull request is.
    if (!error && !(await store.commitOf(commit))) await store.attempt(['fetch', '--quiet', 'origin', commit]);
    if (await store.commitOf(commit)) return store;
    why = error ?? `its remote has no commit ${commit.slice(0, 12)}`;
  }
  return why;
}
