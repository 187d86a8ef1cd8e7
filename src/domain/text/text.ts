import prettyMs from 'pretty-ms';

/** The start of `text`, at most `limit` characters. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  return clip(text.replace(/\s{2,}|[^\S ]/g, ' ').trim(), limit);
}

/** Both ends of a long output: compilers put the cause first, test runners put the summary last. */
export function excerpt(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit * 0.4);
  return `${clip(text, head)}\n[${text.length - limit} characters left out]\n${text.slice(head - limit)}`;
}

/** A Markdown code block that no backticks inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Adds a full stop, unless the text ends a sentence already, as a question does. */
export function asSentence(text: string): string {
  return /[.?!…。？！]$/.test(text) ? text : `${text}.`;
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function duration(ms: number): string {
  if (ms < 100) return '0s';
  return prettyMs(ms, { unitCount: 2, subSecondsAsDecimals: true, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

/** Safe in a file name, a ref or an id. */
export function slug(text: string): string {
  return (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 60);
}

/** A measured number, without the noise of floating point. */
export function figure(value: number): string {
  return String(Number(value.toPrecision(Number.isInteger(value) ? 15 : 6)));
}

/** As part of a regular expression that matches just this text. */
export function asPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
