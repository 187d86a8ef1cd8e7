// Files that git would add without complaint, although their filter has not done its job.
import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeAll } from '../../system/remove.js';
import type { Checkout } from './checkout.js';
import { LARGEST_POINTER } from './contents.js';
import { asInput, asText, BYTES, onDisk } from './edits.js';
import { entriesOf, type Git } from './git.js';

/** git-crypt, transcrypt, git-agecrypt and the like. */
const ENCRYPTING = /crypt|sops|strongbox/i;
const LARGEST_SECRET = 2 ** 24;
/** A shorter text may well be in another file by chance. */
const SHORTEST_SECRET = 8;

function bytesOf(file: Buffer, largest: number): string {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size < largest ? readFileSync(file, 'latin1') : '';
  } catch {
    return '';
  }
}

/** The plain text of each file that the index has encrypted. In an empty folder, git goes by the index's attributes. */
async function secretsOf({ plan }: Checkout, git: Git, filters: string[]): Promise<[path: string, text: string][]> {
  if (filters.length === 0) return [];
  const dir = join(plan.stateDir, 'scratch', 'plain');
  mkdirSync(dir, { recursive: true });
  try {
    const apart = git.with({ dir, place: { GIT_WORK_TREE: dir } });
    const paths = entriesOf(
      await apart.run(['ls-files', '-z', ...filters.map((filter) => `:(attr:filter=${filter})`)], BYTES),
    );
    await apart.attempt(['checkout-index', '--force', '-z', '--stdin'], asInput(paths));
    return paths.map((path) => [path, bytesOf(onDisk(dir, path), LARGEST_SECRET).trim()]);
  } finally {
    await removeAll(dir);
  }
}

/** A copy has the whole text. One that was moved may have been edited too, and has most of its lines. */
function holds(text: string, secret: string, isMoved: boolean): boolean {
  const parts = (isMoved ? secret.split(/\r?\n/) : [secret]).filter(({ length }) => length >= SHORTEST_SECRET);
  const lines = new Set(text.split(/\r?\n/));
  const found = parts.filter((part) => (isMoved ? lines.has(part) : text.includes(part)));
  return 2 * found.length > parts.length || (isMoved && secret !== '' && text.trim() === secret);
}

/** Each such path among those `added`, with why. */
export async function misfiltered(
  checkout: Checkout,
  git: Git,
  { added, removed, hasNewAttributes }: { added: string[]; removed: Set<string>; hasNewAttributes: boolean },
): Promise<Map<string, string>> {
  if (added.length === 0) return new Map();
  const filtersOf = async (...source: string[]) => {
    const fields = (await git.run(['check-attr', ...source, '-z', '--stdin', 'filter'], asInput(added))).split('\0');
    return added.map((_, index) => fields[3 * index + 2] ?? '');
  };
  const setUp = checkout.plan.lender.settings.flatMap(
    ([key]) => /^filter\.(.+)\.(clean|process)$/.exec(key)?.[1] ?? [],
  );
  const now = await filtersOf();
  const before = hasNewAttributes ? await filtersOf('--cached') : now;
  const secrets = await secretsOf(
    checkout,
    git,
    setUp.filter((filter) => ENCRYPTING.test(filter)),
  );
  const inTheClear = (why: string) => `it would be committed unencrypted, since ${why}`;
  const faultOf = (path: string, filter = '', earlier = '') => {
    const file = onDisk(checkout.dir, path);
    if (filter === 'lfs' && /^version \S+\noid sha256:/.test(bytesOf(file, LARGEST_POINTER)))
      return 'it holds an LFS pointer in place of its content';
    if (ENCRYPTING.test(filter)) return setUp.includes(filter) ? null : inTheClear(`${filter} is locked or not set up`);
    if (ENCRYPTING.test(earlier)) return inTheClear(`it has lost filter=${earlier}`);
    const text = secrets.length > 0 ? bytesOf(file, LARGEST_SECRET) : '';
    const [source] = secrets.find(([from, secret]) => holds(text, secret, removed.has(from))) ?? [];
    return source && inTheClear(`it holds the text of ${asText(source)} and .gitattributes gives it no filter`);
  };
  return new Map(
    added.flatMap((path, index) => {
      const fault = faultOf(path, now[index], before[index]);
      return fault ? [[path, fault]] : [];
    }),
  );
}
