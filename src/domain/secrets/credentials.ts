// Finds credentials in text of no known format: an address, a connection string, a header, a file.
import { kindOfField } from './names.js';
import {
  isOnlyWords,
  isOrdinaryPassword,
  isPlaceholder,
  isSetting,
  looksRandom,
  readsAsWords,
  secretParts,
} from './values.js';

export type Field = [name: string, value: string];

/** People leave `@` and `/` in a password unescaped, so it goes up to the last `@`. */
const LOGIN =
  /:\/\/(<[\w-]+>|[^\s/:"'<>]*)(?::(?!\d+\/)((?:(?!:\/\/)[^\s"])*))?@(?=[\w[/])([^\s"']{0,200}?(?=[\s"',]|$)|)/g;
/** Go's MySQL driver. */
const BARE_LOGIN = /(?<![\w.-])[\w.-]+:([^\s:]+)@(?:tcp|unix)\(/g;
const PRIVATE_KEY = /-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----))*)/g;
const NAME = /(?<![\w.-])([\w.-]+)["'\]]{0,2}[ \t]*(?:=>|:=|[=:>]|(?<=["']),|(?<=" )value=)[ \t]*/;
const VALUE = /"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|`([^`\n]*)`|\{([^{}"'\s]+)\}|((?:Bearer |Basic )?[^\s;&?,"'<{[]+)/;
const FIELD = new RegExp(`${NAME.source}(?:${VALUE.source})`, 'gi');
/** How deep fields nest: a variable holds JSON, which holds a connection string, which holds a password. */
const DEEPEST = 3;
/** What services ask for in the other half of a login that is a token. */
const STOCK_USER = /^(git|oauth2?|x-access-token|x-token-auth|x-oauth-token|gitlab-ci-token|__token__)$/i;
const STOCK_PASSWORD = /^(|x|x-oauth-basic|x-oauth-token|api_token)$/i;

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A token may stand in the user's place. A name that the rest of the address repeats, as on Azure, is an account's. */
function isToken(user: string, password: string, rest: string, isWeb: boolean): boolean {
  const isName = STOCK_USER.test(user) || user.includes('@') || rest.toLowerCase().includes(user.toLowerCase());
  if (isName || isPlaceholder(user)) return false;
  if (looksRandom(user) || (isWeb && STOCK_PASSWORD.test(password))) return true;
  return (isOrdinaryPassword(password) || isPlaceholder(password)) && user.length >= (/\d/.test(user) ? 12 : 20);
}

function loginsIn(text: string): string[] {
  const logins = [...text.matchAll(LOGIN)].flatMap(
    ({ 1: user = '', 2: password = '', 3: rest = '', index }): Field[] => {
      const isWeb = /https?$/i.test(text.slice(Math.max(0, index - 'https'.length), index));
      return [
        ['password', STOCK_PASSWORD.test(password) ? '' : password],
        ['token', isToken(percentDecoded(user), password, rest, isWeb) ? user : ''],
      ];
    },
  );
  const bare = [...text.matchAll(BARE_LOGIN)].map(([, password = '']): Field => ['password', password]);
  return [...logins, ...bare].flatMap(([name, value]) =>
    [value, percentDecoded(value)].flatMap((each) => secretsOfField([name, each])),
  );
}

/** Each line of a key's body, also where its line ends are escaped or have become spaces. */
function keysIn(text: string): string[] {
  const bodies = [...text.matchAll(PRIVATE_KEY)].map(([, body = '']) => body.replace(/\\[nr]/g, ' '));
  return bodies.flatMap((body) => body.match(/[A-Za-z\d+/=]{12,}/g) ?? []);
}

/** Each `name=value`, `"name": "value"` and `<name>value`. In source code, only quoted values count. */
export function fieldsIn(text: string, isCode = false, depth = 1): Field[] {
  // Logins are cut out first, or `x-access-token:…@host` would read as a field whose value ends in the host.
  return [...text.replace(LOGIN, '://$3').matchAll(FIELD)].flatMap(
    ([, name = '', double, single, ticked, braced, bare]): Field[] => {
      const value = double ?? single ?? ticked ?? (isCode ? '' : (braced ?? bare ?? ''));
      const inner =
        depth < DEEPEST && /[=:]/.test(value) ? fieldsIn(value.replaceAll('\\"', '"'), false, depth + 1) : [];
      return [[name, value], ...inner];
    },
  );
}

/** The parts of a web address, after its host, that are not plain words. */
function keysInAddress(value: string): string[] {
  const [, path] = /^https?:\/\/[^/]*(.*)/i.exec(value) ?? [];
  const parts = path?.split(/[/?&=#]/) ?? [value].filter(looksRandom);
  return parts.filter((part) => !readsAsWords(part) && !isPlaceholder(part)).flatMap(secretParts);
}

/** `PWD` and `INIT_PWD` hold a folder, and `MYSQL_PWD` a password. */
const isFolder = (name: string, value: string) => /pwd$/i.test(name) && /^(\/.*\/|~\/|[A-Z]:\\)/.test(value);

/** What to hide of a value, going by its name. */
export function secretsOfField([name, given]: Field): string[] {
  const value = given.trim();
  if (isPlaceholder(value)) return [];
  switch (kindOfField(name)) {
    case 'password':
      if (isOrdinaryPassword(value) || isFolder(name, value) || (/^pwd$/i.test(name) && isSetting(value))) return [];
      return value.length < 8 ? [value] : secretParts(value);
    case 'secret':
      return isSetting(value) ? [] : secretParts(value);
    case 'ambiguous':
      return isSetting(value) || readsAsWords(value) ? [] : secretParts(value);
    case 'identifier':
      return isSetting(value) || isOnlyWords(value) ? [] : secretParts(value);
    case 'address':
      return keysInAddress(value);
    case 'public':
    case 'other':
      return [];
  }
}

/** Logins in addresses, private keys, and the fields that are named as secrets. */
export function credentialsIn(text: string, fields = fieldsIn(text)): string[] {
  return [...loginsIn(text), ...keysIn(text), ...fields.flatMap(secretsOfField)];
}
