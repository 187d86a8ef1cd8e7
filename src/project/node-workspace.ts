// npm, pnpm, Yarn and Bun workspaces.
import { dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { parseManifest } from '../domain/evidence/exam/package-scripts.js';
import { type CheckoutFolder, table } from './checkout-folder.js';

const globs = z.array(z.string());
const listed = z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]);
const LISTS = ['dependencies', 'devDependencies', 'peerDependencies'];

const needsOf = (manifest: Record<string, unknown>) =>
  LISTS.flatMap((list) => Object.keys(table.parse(manifest[list])));

/** Picks the folders, from the workspace's own, that are its members. */
function memberMatcher(root: CheckoutFolder): (folder: string) => boolean {
  const own = parseManifest(root.text('package.json')).workspaces;
  const patterns = listed.parse(root.has('pnpm-workspace.yaml') ? root.yaml('pnpm-workspace.yaml') : own);
  const matcher = (list: string[]) =>
    picomatch(list.map((glob) => glob.replace(/^!?(\.\/)?|\/$/g, '')).filter(Boolean));
  const isIn = matcher(patterns.filter((glob) => !glob.startsWith('!')));
  const isOut = matcher(patterns.filter((glob) => glob.startsWith('!')));
  return (folder) => isIn(folder) && !isOut(folder);
}

/** The workspace that this package is a member of. */
export function workspaceAround(checkout: CheckoutFolder): CheckoutFolder | undefined {
  return checkout.outer.find((root) => memberMatcher(root)(relative(root.dir, checkout.dir)));
}

/** The members' folders, from the repository's top, each after those that it depends on. `of` keeps only what one needs. */
export function membersOf(root: CheckoutFolder, of?: string): string[] {
  const isMember = memberMatcher(root);
  const members = root.files
    .filter((path) => path.endsWith('/package.json') && isMember(dirname(path)))
    .map((path) => ({ folder: join(root.folder, dirname(path)), manifest: parseManifest(root.text(path)) }));
  const byName = new Map(members.map((member) => [member.manifest.name, member]));
  const [seen, ordered] = [new Set<string>(), new Set<string>()];
  const visit = ({ folder, manifest }: (typeof members)[number]) => {
    if (seen.has(folder)) return;
    seen.add(folder);
    for (const needed of needsOf(manifest).flatMap((name) => byName.get(name) ?? [])) visit(needed);
    ordered.add(folder);
  };
  for (const member of members) if (of === undefined || member.folder === of) visit(member);
  return [...ordered].filter((folder) => folder !== of);
}

export function dependantsOf(root: CheckoutFolder, member: CheckoutFolder): string[] {
  const [isMember, { name }] = [memberMatcher(root), parseManifest(member.text('package.json'))];
  const needsIt = (path: string) => needsOf(parseManifest(root.text(path))).some((needed) => needed === name);
  return root.foldersWith('package.json', (path) => isMember(dirname(path)) && needsIt(path));
}
