// What a job may do with each path, in a form that both systems' sandboxes are built from.
import { readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { orElse } from '../../system/or-else.js';

export type Access = 'write' | 'read' | 'none';

/** It holds for all under its path, except where a rule for a longer path does. */
export interface Rule {
  path: string;
  access: Access;
}

export interface Link {
  path: string;
  target: string;
}

export interface Layout {
  /** For a path that has no rule. */
  base: Exclude<Access, 'none'>;
  /** By real path, outermost first. Each differs from the rule around it. */
  rules: Rule[];
  /** Writable folders that hold a rule's path, innermost first. Renaming one would take that path out of its rule. */
  pinned: string[];
  /** The links in hidden folders that lead to a path which a job needs. */
  links: Link[];
}

export const holds = (folder: string, path: string) => folder === '/' || `${path}/`.startsWith(`${folder}/`);

export function ancestorsOf(path: string): string[] {
  return dirname(path) === '/' ? [] : [dirname(path), ...ancestorsOf(dirname(path))];
}

/** Null for a path that is missing or out of the user's own reach. */
export const statOf = (path: string): Stats | null =>
  orElse(null, () => statSync(path, { throwIfNoEntry: false }) ?? null);

/** Also for a path whose end does not exist yet. */
export function realPath(path: string): string {
  const real = statOf(path) && orElse(null, () => realpathSync.native(path));
  return real ?? (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)));
}

/** Where the links in a folder lead, as `~/.ssh/id_ed25519` may to a folder of dotfiles. */
export function linkedFrom(folder: string): string[] {
  const entries =
    (statOf(folder)?.isDirectory() && orElse(null, () => readdirSync(folder, { withFileTypes: true }))) || [];
  const targets = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => realPath(join(folder, name)));
  return targets.filter((target) => !statOf(target)?.isCharacterDevice() && !holds(target, realPath(folder)));
}

function linksOnTheWay(path: string): Link[] {
  if (realPath(path) === path) return [];
  return [path, ...ancestorsOf(path)].flatMap((step) => {
    const isLink = orElse(null, () => readlinkSync(step)) !== null;
    return isLink ? [{ path: join(realPath(dirname(step)), basename(step)), target: realPath(step) }] : [];
  });
}

export function accessTo(path: string, { base, rules }: Pick<Layout, 'base' | 'rules'>): Access {
  return rules.findLast((rule) => holds(rule.path, path))?.access ?? base;
}

/** Of two rules for one path, the later holds. */
export function layOut(base: Layout['base'], wanted: Rule[]): Layout {
  const byPath = new Map(wanted.map(({ path, access }) => [realPath(resolve(path)), access]));
  const layout: Layout = { base, rules: [], pinned: [], links: [] };
  for (const [path, access] of [...byPath].sort(([a], [b]) => a.length - b.length)) {
    if (access !== accessTo(path, layout)) layout.rules.push({ path, access });
  }
  const guarded = layout.rules.filter(({ access }) => access !== 'write').flatMap(({ path }) => ancestorsOf(path));
  const pinned = [...new Set(guarded)].filter((path) => accessTo(dirname(path), layout) === 'write');
  const links = wanted.filter(({ access }) => access !== 'none').flatMap(({ path }) => linksOnTheWay(path));
  const lost = links.filter(({ path }) => accessTo(path, layout) === 'none');
  return {
    ...layout,
    pinned: pinned.sort((a, b) => b.length - a.length),
    links: [...new Map(lost.map((link) => [link.path, link])).values()],
  };
}
