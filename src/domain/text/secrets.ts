import { finder, type Range } from './finder.js';

const MASK = '[redacted]';
/** Tokens that say by their shape what they are. Each kind that the scanner knows is here, so none reaches a comment. */
export const TOKEN_SHAPE = new RegExp(
  `(?:\\b|(?<=\\\\[nrt]|\\dm))(?:${[
    /gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w.-]{20,}/,
    /sk-(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|sk-\w{20}T3BlbkFJ\w{20}|AIza[\w-]{35}|hf_[A-Za-z]{34}\b/,
    /A[KS]IA[A-Z0-9]{16}\b|npm_[A-Za-z0-9]{36}\b|pypi-AgE[\w-]{50,}|[sr]k_live_[A-Za-z0-9]{20,}/,
    /x(?:ox[abopr]|app)-[A-Za-z0-9-]{20,}|hooks\.slack\.com\/services\/T\w+\/B\w+\/\w+/,
    /SG\.[\w-]{22}\.[\w-]{43}|shp(?:pa|ca|at|ss)_[A-Za-z0-9]{32,}|lin_api_\w{32,}|ops_ey[\w+/=]{100,}/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);
/** Long and with a digit, so that `guest:guest@` in an issue or a template in code is left as it is. */
const URL_PASSWORD = /(:\/\/[^\s/:@"'\\]{0,200}:)(?=[^@\s]{0,400}\d)[\w%.~+=!*-]{10,400}@/g;
/** A shorter secret in base64 may be in other data by chance. */
const SHORTEST_ENCODED = 12;
/** A longer secret is looked for in pieces, so that a reader of a stream knows how much to hold back. */
export const LONGEST_FORM = 2048;

export type Redact = (text: string) => string;

export const bytesOf = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));

/** The part of its base64 that is the same whatever surrounds it, for each of the three places where it can start. */
function base64Of(secret: string): string[] {
  const bytes = bytesOf(secret).join('');
  const inner = [0, 1, 2].map((skipped) => btoa(bytes.slice(skipped, bytes.length - ((bytes.length - skipped) % 3))));
  return [btoa(bytes), ...inner];
}

function piecesOf(form: string): string[] {
  const count = Math.ceil(form.length / LONGEST_FORM);
  const size = Math.ceil(form.length / count);
  return Array.from({ length: count }, (_, index) => form.slice(index * size, (index + 1) * size));
}

/** A secret as programs print it: in JSON, in JSON inside an agent's event, in a URL, in base64, and from UTF-16. */
export function formsOf(secret: string): string[] {
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  const inUrl = /\p{Surrogate}/u.test(secret) ? secret : encodeURIComponent(secret);
  const encoded = secret.length >= SHORTEST_ENCODED ? base64Of(secret) : [];
  const wide = [...secret.replace(/[^ -~]/g, '\ufffd')].join('\0');
  const forms = [secret, escaped(secret), escaped(escaped(secret)), inUrl, ...encoded, wide, escaped(wide)];
  return [...new Set(forms)].flatMap(piecesOf);
}

function masked(text: string, ranges: Range[]): string {
  let [shown, at] = ['', 0];
  for (const [start, end] of ranges) {
    if (start >= at) shown += text.slice(at, start) + MASK;
    at = Math.max(at, end);
  }
  return shown + text.slice(at);
}

/** The one place that hides secrets: known values in each of their forms, and well-known shapes. */
export function redactor(secrets: string[]): Redact {
  let find: ReturnType<typeof finder> | undefined;
  return (text) => {
    find ??= finder([...new Set(secrets)].flatMap(formsOf));
    return masked(text, find(text)).replace(TOKEN_SHAPE, MASK).replace(URL_PASSWORD, `$1${MASK}@`);
  };
}

/** Leaves the paths under `folder` whole, since a prompt names files there that an agent must open. */
export function sparingPaths(folder: string, redact: Redact): Redact {
  return (text) => {
    const [first = '', ...rest] = text.split(folder);
    const afterFolder = rest.map((part) => {
      const end = part.search(/[^\w./-]|$/);
      return part.slice(0, end) + redact(part.slice(end));
    });
    return [redact(first), ...afterFolder].join(folder);
  };
}

/** Leaves each of these commands or globs whole. */
export function sparing(kept: string[], redact: Redact): Redact {
  const threatened = kept.filter((text) => redact(text) !== text).sort((a, b) => a.length - b.length);
  return threatened.reduce<Redact>((inner, whole) => (text) => text.split(whole).map(inner).join(whole), redact);
}
