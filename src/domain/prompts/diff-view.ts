// What a reviewer is shown of a change that may be too large for a prompt.
import prettyBytes from 'pretty-bytes';
import { isGenerated, isSource, isTestPath } from '../evidence/exam/paths.js';
import type { Patch } from '../text/diff.js';
import { bullets, clip, fenced } from '../text/text.js';
import type { Attach } from './frame.js';

const ROOM = 24_000;
/** The start of a file is shown only if this much of it fits. */
const SHORTEST_START = 2000;
const MOST_NAMED = 200;
const GENERATED = 3;
const SAYS_GENERATED = /^[^\n]{0,12}(@generated|(auto-?)?generated\b[^\n]{0,80}do not edit)/im;

/** Source, then tests, then the rest, then what a program wrote. */
function tierOf({ path, text }: Patch): number {
  if (isGenerated(path) || SAYS_GENERATED.test(text.slice(0, 1000))) return GENERATED;
  if (!isSource(path)) return 2;
  return isTestPath(path) ? 1 : 0;
}

const joined = (patches: Patch[]) => patches.map(({ text }) => text).join('\n');
const sizeOf = (text: string) => prettyBytes(new TextEncoder().encode(text).length);

export function diffView(patches: Patch[], attach: Attach): string {
  const isTight = joined(patches).length > ROOM;
  const ordered = patches
    .map((patch) => ({ ...patch, tier: tierOf(patch) }))
    .sort((a, b) => a.tier - b.tier || (isTight ? a.text.length - b.text.length : 0));
  const [shown, omitted]: [Patch[], string[]] = [[], []];
  let room = ROOM;
  for (const { path, text, tier } of ordered) {
    const isStarted = text.length > room && room >= SHORTEST_START && tier === 0;
    if (text.length > room) omitted.push(`${path} (${sizeOf(text)} of diff${isStarted ? '; its start is above' : ''})`);
    if (text.length > room && !isStarted) continue;
    shown.push({ path, text: clip(text, room) });
    room -= Math.min(room, text.length);
  }
  const diff = fenced(joined(shown), 'diff');
  if (omitted.length === 0) return diff;
  const rest =
    omitted.length > MOST_NAMED
      ? [`${omitted.length - MOST_NAMED} more, named in ${attach('not-shown.txt', bullets(omitted))}`]
      : [];
  const whole = attach('change.diff', joined(ordered));
  return `${diff}\n\nThese are not shown. The whole diff is in ${whole}\n\n${bullets([...omitted.slice(0, MOST_NAMED), ...rest])}`;
}
