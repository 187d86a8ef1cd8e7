// What an agent leaves in its checkout that is no work.
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { adapterOf } from '../../adapters/agents/registry.js';
import type { Rules } from '../../adapters/git/snapshot.js';
import type { Attempt } from '../../domain/run/call.js';
import { isWithin } from '../../domain/text/folders.js';
import { globMatcher } from '../../domain/text/globs.js';
import { copiedTexts, isCopy } from '../../project/copies.js';
import { setUpFiles } from '../../runs/checkouts.js';
import type { RunContext } from '../run/context.js';
import { isInstalled } from '../workspace/checkouts.js';
import { agentNamed } from './call.js';

/** A shorter text, such as `{}`, may well be the agent's own. */
const SHORTEST_COPY = 8;
/** A shorter one, such as `PORT=3000`, may well be quoted in a page or an example. */
const SHORTEST_QUOTED = 24;
const LARGEST_COPY = 2 ** 20;

/** The texts of the `copy` files, but for those that are in the repository anyway, as a `.env.example` may be. */
async function privateTexts({ repository, request, folder }: RunContext, from: string): Promise<string[]> {
  const all = [repository.dir, folder.work].flatMap((dir) => copiedTexts(dir, request.settings.copy));
  const texts = [...new Set(all)].filter((text) => text.trim().length >= SHORTEST_COPY && !text.includes('\0'));
  if (texts.length === 0) return [];
  const tracked = await repository.run(['ls-tree', '-r', '--full-tree', from]);
  const found = [];
  for (const text of texts) {
    if (!tracked.includes(await repository.run(['hash-object', '--stdin'], { input: text }))) found.push(text.trim());
  }
  return found;
}

function textAt(file: string): { link?: string; text?: string } {
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return { link: resolve(dirname(file), readlinkSync(file)) };
    return stats.isFile() && stats.size <= LARGEST_COPY ? { text: readFileSync(file, 'utf8') } : {};
  } catch {
    // git will say why it cannot be added.
    return {};
  }
}

export async function rulesFor(context: RunContext, { agent, from }: Attempt): Promise<Omit<Rules, 'isUndone'>> {
  const { folder, request, repository } = context;
  const { copy, allow } = request.settings;
  const isLitter = picomatch(adapterOf(agentNamed(context, agent).kind).litter, { dot: true });
  const isAllowed = globMatcher(allow);
  const installed = setUpFiles(folder).filter(isInstalled);
  const texts = await privateTexts(context, from);
  const isNoise: Rules['isNoise'] = (path, { isNew }) => {
    if ((isNew ? isCopy(path, copy) : copy.includes(path)) || (isLitter(path) && !isAllowed(path))) return true;
    if (!isNew) return false;
    // As after `git add --force .`.
    if (installed.some((dir) => isWithin(dir, path))) return true;
    const { link, text } = textAt(join(folder.work, path));
    if (link) return isInstalled(path) || (isWithin(repository.dir, link) && !isWithin(folder.work, link));
    return texts.includes(text?.trim() ?? '');
  };
  const telling = texts.filter((text) => text.length >= SHORTEST_QUOTED || context.redact(text) !== text);
  const faultOf = (path: string) => {
    const { text = '' } = telling.length > 0 ? textAt(join(folder.work, path)) : {};
    return telling.some((each) => text.includes(each)) ? "it holds the text of one of the owner's private files" : null;
  };
  return { isNoise, faultOf };
}
