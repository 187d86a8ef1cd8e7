import { kindOfField } from '../domain/secrets/names.js';
import { redactor } from '../domain/text/secrets.js';
import type { Environment } from '../system/environment.js';
import { isSecretName, secretsIn } from './secret-variables.js';

/** Without its proxy a job has no network, and git refuses to start if one of its numbered settings is missing. */
const NEEDED = /^((https?|all)_proxy|GIT_CONFIG_KEY_\d+|(OLD)?PWD)$/i;
/** Whoever has such an address may use it. */
const SECRET_ADDRESS = /(^|_)(WEBHOOK(_URL)?|DSN)$/i;
const GIT_VALUE = /^GIT_CONFIG_VALUE_(\d+)$/;
const GIT_SECRET = /extraheader|token|password/i;

/** Leaves out each variable whose name or value looks secret, and each copy of one, unless it is `allowed`. */
export function withoutSecrets(env: Environment, isAllowed: (name: string) => boolean): Environment {
  const entries = Object.entries(env);
  const isGiven = (name: string) => isAllowed(name) || NEEDED.test(name);
  const withheld = new Set(secretsIn(Object.fromEntries(entries.filter(([name]) => !isGiven(name)))));
  const mask = redactor([]);
  const looksSecret = (name: string, value: string) =>
    isSecretName(name) ||
    ['password', 'secret'].includes(kindOfField(name)) ||
    SECRET_ADDRESS.test(name) ||
    secretsIn({ [name]: value }).length > 0 ||
    mask(value) !== value ||
    (withheld.has(value) && !value.startsWith('/'));
  return Object.fromEntries(
    entries.flatMap(([name, value]) => {
      if (isGiven(name)) return [[name, value]];
      const [, number] = GIT_VALUE.exec(name) ?? [];
      if (!number) return looksSecret(name, value) ? [] : [[name, value]];
      return [[name, looksSecret(name, value) || GIT_SECRET.test(env[`GIT_CONFIG_KEY_${number}`] ?? '') ? '' : value]];
    }),
  );
}
