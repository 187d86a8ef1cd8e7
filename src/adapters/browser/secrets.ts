import { unescape as decode } from 'node:querystring';
import { isSecretName } from '../../domain/secrets/names.js';
import { redactor } from '../../domain/text/secrets.js';
import { oneLine } from '../../domain/text/text.js';
import { jsonIn } from '../../system/json.js';

const SESSION_NAME = /sess|sid|auth|token|jwt|key|secret|pass/i;
const SHORTEST_NAMED = 6;
/** One word that is long, or mixes letters and digits. A setting such as `dark` or a title such as `Buy milk` is neither. */
const RANDOM = /^(?:\S{16,}|(?=.*\d)(?=.*[a-z])\S{8,})$/i;

/** The texts in a stored value that could be secrets, however deep in JSON or a URL's encoding they lie. */
export function secretsInStored(name: string, value: unknown): string[] {
  if (typeof value === 'object' && value)
    return Object.entries(value).flatMap(([key, part]) => secretsInStored(key, part));
  if (typeof value !== 'string') return [];
  const text = decode(value);
  const inner = /^[{["]/.test(text) ? (jsonIn(text) ?? text) : text;
  if (inner !== text) return secretsInStored(name, inner);
  const isNamed = value.length >= SHORTEST_NAMED && (SESSION_NAME.test(name) || isSecretName(name));
  return isNamed || RANDOM.test(text) ? [...new Set([value, text])] : [];
}

/** What the login has typed and been given. Each text is hidden before it is clipped, which would leave half a secret. */
export class Secrets {
  readonly values = new Set<string>();
  #redact = redactor([]);

  add(secrets: string[]): void {
    for (const secret of secrets.flatMap((each) => [each, oneLine(each)])) if (secret.trim()) this.values.add(secret);
    const inForm = (secret: string) => new URLSearchParams({ '': secret }).toString().slice(1);
    this.#redact = redactor([...this.values].flatMap((secret) => [secret, inForm(secret)]));
  }

  hide(text: string): string {
    return this.#redact(text);
  }
}
