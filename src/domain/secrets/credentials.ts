// Finds credentials in text of no known format: an address, a connection string, a header, a file.
import { kindOfField } from './names.js';
import { isOnlyWords, isOrdinaryPassword, isSetting, isStandIn, looksRandom, secretParts } from './values.js';

export type Field = [name: string, value: string];

/** People leave `@` and `/` in a password unescaped, so it goes up to the last `@`. */
const LOGIN = /:\/\/([^\s/:"'<>]*)(?::(?!\d+\/)((?:(?!:\/\/)[^\s"])*))?@(?=[\w[/])([^\s"']{0,200}?(?=[\s"',]|$)|)/g;
/** Go's MySQL driver. */
const BARE_LOGIN = /(?<![\w.-])[\w.-]+:([^\s:]+)@(?:tcp|unix)\(/g;
const PRIVATE_KEY = /-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----))*)/g;
const NAME = /(?<![\w.-])([\w.-]+)["'\]]{0,2}[ \t]*(?:=>|:=|[=:>]|(?<=["']),|(?<=" )value=)[ \t]*/;
const VALUE = /"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|`([^`\n]*)`|\{([^{}"'\s]+)\}|((?:Bearer |Basic )?[^\s;&?,"'<{[]+)/;
const FIELD = new RegExp(`${NAME.source}(?:${VALUE.source})`, 'gi');
/** A connection string in a quoted value of a JSON object in a variable. */
const DEEPEST = 3;

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A token may stand in the user's place. A name is shorter, has a password, or is in the path too, as on Azure. */
function isToken(user: string, password: string, rest: string): boolean {
  if (rest.includes(user) || user.includes('@') || isStandIn(user)) return false;
  const isAlone = isOrdinaryPassword(password) || isStandIn(password);
  return looksRandom(user) || (isAlone && user.length >= (/\d/.test(user) ? 12 : 20));
}

function loginsIn(text: string): string[] {
  const logins = [...text.matchAll(LOGIN)].flatMap(([, user = '', password = '', rest = '']): Field[] => [
    ['password', password],
    ['token', isToken(percentDecoded(user), password, rest) ? user : ''],
  ]);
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

/** Each `name=value`, `"name": "value"` and `<name>value`. In code, only a quoted value is one. */
export function fieldsIn(text: string, isCode = false, depth = 1): Field[] {
  // In `x-access-token:…@host`, the rest of the address is no value.
  return [...text.replace(LOGIN, '://$3').matchAll(FIELD)].flatMap(
    ([, name = '', double, single, ticked, braced, bare]): Field[] => {
      const value = double ?? single ?? ticked ?? (isCode ? '' : (braced ?? bare ?? ''));
      const inner =
        depth < DEEPEST && /[=:]/.test(value) ? fieldsIn(value.replaceAll('\\"', '"'), false, depth + 1) : [];
      return [[name, value], ...inner];
    },
  );
}

/** What to hide of a value, going by its name. */
export function secretsOfField([name, given]: Field): string[] {
  const [kind, value] = [kindOfField(name), given.trim()];
  if (kind === 'public' || kind === 'other' || isStandIn(value)) return [];
  if (kind === 'password') {
    // A shell's `PWD` is a folder.
    if (isOrdinaryPassword(value) || (/^pwd$/i.test(name) && isSetting(value))) return [];
    return value.length < 8 ? [value] : secretParts(value);
  }
  return isSetting(value) || (kind === 'wordy' && isOnlyWords(value)) ? [] : secretParts(value);
}

/** Logins in addresses, private keys, and the fields that are named as secrets. */
export function credentialsIn(text: string, fields = fieldsIn(text)): string[] {
  return [...loginsIn(text), ...keysIn(text), ...fields.flatMap(secretsOfField)];
}
