// What a value says about itself. Hiding an ordinary one everywhere would garble prompts and output.

/** Such as "true", "postgres" or "10000000". */
const ORDINARY = /^(.{0,3}|[ -~]{0,7}|[a-z]{8,11}|\d{8,11})$/;
const SHORT_PASSWORD = /^(?=.*[A-Za-z])(?=.*[\d!@#%^&*])\S{6,7}$/;
const ARMOUR = /^-----(BEGIN|END) [A-Z\d ]+-----$/;
const SCHEME = /^(?:Bearer|Basic|Token) +(\S+)$/i;
const BASE64 = /^[A-Za-z\d+/]{11,}={0,2}$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PLACEHOLDERS = [
  /^(\$\{.*\}|\$\(.*\)|\$[A-Z_][A-Z\d_]*|\{\{.*\}\}|%[A-Z_]+%|<.*>|\[redacted\])$/,
  /^(change[_-]?(me|it|this)|replace[_-]?me|placeholder|your[_-][a-z_-]+|x+|\*+|development|x-oauth-basic)$/i,
  /^(not?[ _-]?(key[ _-]?)?(needed|required|used|set)|undefined)$/i,
];
/** An address, a path, a version or a span of time. A key in base64 may start with a slash too. */
const SETTING = /^(\w+:\/\/\S*|(~|\.{1,2})?\/[\w./-]+|[A-Z]:\\.*|[v^~]?\d+(\.\d+)+([+-][\w.]+)?|\d+ ?[a-z]{1,7})$/;
/** In small letters, in capitals or with a capital first. Five consonants in a row are no word. */
const WORD = /^(?!.*[b-df-hj-np-tv-xz]{5}.)([A-Z]?[a-z]{0,15}|[A-Z]{1,15})$/;

/** A placeholder says only where the value comes from, or that there is none. */
export const isPlaceholder = (value: string) => PLACEHOLDERS.some((pattern) => pattern.test(value));
export const isSetting = (value: string) => SETTING.test(value) && (value.includes('://') || !looksRandom(value));
export const isOnlyWords = (value: string) => /^[\p{L} _.:/-]*$/u.test(value) && !/[a-z][A-Z]{2}/.test(value);
export const isOrdinaryPassword = (value: string) => ORDINARY.test(value) && !SHORT_PASSWORD.test(value);
/** Three or more plain words in a row, such as `correct-horse-battery`. */
export const isPassphrase = (value: string) => /^[a-z]{2,}([ -][a-z]+){2,}$/.test(value);

/** Such as `same-origin`, `accounts.User` or `reset_password.html`. */
export function readsAsWords(value: string): boolean {
  const words = value.split(/[ _.,/-]|(?<=[a-z]{2})(?=[A-Z][a-z]{2})/);
  return words.every((word) => WORD.test(word)) && !isPassphrase(value) && !SCHEME.test(value);
}

/** One word in which digits and cases alternate, as they do in a key and not in `claude-3-5-sonnet-20241022`. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !/^[\w+/=.~:-]+$/.test(value) || value.includes('://') || UUID.test(value)) return false;
  const atDigits = value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  const atCapitals = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return atDigits >= 2 && atDigits + atCapitals >= Math.max(4, value.length / 5);
}

/** Docker, npm, Kubernetes and HTTP keep a secret, or `user:password`, in base64. */
function decoded(value: string): string[] {
  if (!BASE64.test(value) || (value.includes('=') ? value.length % 4 !== 0 : value.length % 4 === 1)) return [];
  const text = atob(value).trim();
  return /^[ -~\n]+$/.test(text) ? text.split('\n').map((line) => line.replace(/^[^:]*:(?=.)/, '')) : [];
}

/** What to hide of a secret. Output is masked line by line, so each of its lines stands alone. */
export function secretParts(value: string): string[] {
  // JSON on several lines also has lines such as `"type": "service_account",`. Its own fields say what is secret.
  if (/^\s*\{\s*\n/.test(value)) return [];
  const lines = value.split(/[\r\n]/).map((line) => line.trim());
  const bare = lines.map((line) => SCHEME.exec(line)?.[1] ?? line);
  return [...bare, ...bare.flatMap(decoded)].filter((part) => !ORDINARY.test(part) && !ARMOUR.test(part));
}
