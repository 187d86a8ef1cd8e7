import { kindOfField } from '../domain/secrets/names.js';
import { redactor } from '../domain/text/secrets.js';
import type { Environment } from '../system/environment.js';
import { isSecretName, secretsIn } from './secret-variables.js';

/** Without its proxy a job has no network, and git refuses to start if one of its numbered settings is missing. */
const NEEDED = /^((https?|all)_proxy|GIT_CONFIG_KEY_\d+|(OLD)?PWD)$/i;
const GIT_VALUE = /^GIT_CONFIG_VALUE_(\d+)$/;
const GIT_SECRET = /extraheader|token|password/i;
const TOKEN_COUNT = /^(?=.*TOKEN)(.*_)?(MAX|MIN|NUM|LIMIT|COUNT|BUDGET|(THINKING|INPUT|OUTPUT|CONTEXT)_TOKENS)(_|$)/i;

/** A switch such as `USE_AUTH=true`, or a count such as `MAX_THINKING_TOKENS=31999`. Any other number may be a PIN. */
function isSwitchOrCount(name: string, value: string): boolean {
  if (/^(true|false|yes|no|on|off)$/i.test(value)) return true;
  return kindOfField(name) !== 'password' && (TOKEN_COUNT.test(name) ? /^\d{1,9}k?$/i : /^[01]$/).test(value);
}

/** Leaves out each variable whose name or value looks secret, and each copy of one, unless it is `allowed`. */
export function withoutSecrets(env: Environment, isAllowed: (name: string) => boolean): Environment {
  const entries = Object.entries(env);
  const isGiven = (name: string) => isAllowed(name) || NEEDED.test(name);
  const secrets = new Set(secretsIn(Object.fromEntries(entries.filter(([name]) => !isGiven(name)))));
  const mask = redactor([]);
  const looksSecret = (name: string, value: string) =>
    (isSecretName(name) && !isSwitchOrCount(name, value)) ||
    secretsIn({ [name]: value }).length > 0 ||
    mask(value) !== value ||
    (secrets.has(value) && !value.startsWith('/'));
  return Object.fromEntries(
    entries.flatMap(([name, value]) => {
      if (isGiven(name)) return [[name, value]];
      const [, number] = GIT_VALUE.exec(name) ?? [];
      if (!number) return looksSecret(name, value) ? [] : [[name, value]];
      return [[name, looksSecret(name, value) || GIT_SECRET.test(env[`GIT_CONFIG_KEY_${number}`] ?? '') ? '' : value]];
    }),
  );
}
