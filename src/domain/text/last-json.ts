const SPACE = /[ \t\r\n]*/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in strings
const STRING = /"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*"/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** Where a match of `pattern` at `at` ends; -1 when there is none. */
function after(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function afterKey(text: string, at: number): number {
  const end = after(STRING, text, at);
  if (end < 0) return -1;
  const colon = after(SPACE, text, end);
  return text[colon] === ':' ? after(SPACE, text, colon + 1) : -1;
}

/** Reads JSON from the brace at `start`: where the object ends, or the brackets still open where it broke off. */
function scan(text: string, start: number): { end: number } | { open: number[] } {
  const open = [start];
  let at = start + 1;
  let previous: 'bracket' | 'comma' | 'value' = 'bracket';
  while (at >= 0) {
    const innermost = open.at(-1);
    if (innermost === undefined) return { end: at };
    const inObject = text[innermost] === '{';
    at = after(SPACE, text, at);
    if (previous !== 'comma' && text[at] === (inObject ? '}' : ']')) {
      open.pop();
      at += 1;
      previous = 'value';
    } else if (previous === 'value') {
      at = text[at] === ',' ? at + 1 : -1;
      previous = 'comma';
    } else {
      if (inObject) at = afterKey(text, at);
      if (at < 0) break;
      if (text[at] === '{' || text[at] === '[') {
        open.push(at++);
        previous = 'bracket';
      } else {
        at = after(text[at] === '"' ? STRING : LITERAL, text, at);
        previous = 'value';
      }
    }
  }
  return { open };
}

/** The last JSON object in `text` that is not inside another, whatever prose or fences surround it. */
export function lastJsonObject(text: string): Record<string, unknown> | null {
  // A bracket left open by a failed scan would fail at the same place. Skipping those keeps the time linear.
  const hopeless = new Uint8Array(text.length);
  let last: string | null = null;
  let start = text.indexOf('{');
  while (start >= 0) {
    const found = hopeless[start] ? { open: [] } : scan(text, start);
    if ('end' in found) last = text.slice(start, found.end);
    else for (const bracket of found.open.slice(1)) hopeless[bracket] = 1;
    start = text.indexOf('{', 'end' in found ? found.end : start + 1);
  }
  return last === null ? null : JSON.parse(last);
}
