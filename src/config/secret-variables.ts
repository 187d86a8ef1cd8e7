import { PLATFORMS } from '../adapters/platforms/declared.js';

/** Values such as "true", "postgres" or "10000000": hiding those everywhere would garble prompts and output. */
const ORDINARY_VALUE = /^(.{0,7}|[a-z]{8,11}|\d{8,11})$/;
const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|API_?KEY|(^|_)(KEY|PAT|PASS|AUTH))(_|$)/i;
const POINTER_NAME = /_(FILE|PATH|DIR|SOCK|URL|NAME|TYPE|USER)$/i;
const OWN_SECRET = /^(AUTORESEARCH_(SECRET|WEBHOOK.*)|TEMPORAL_(API_KEY|TLS_CLIENT_KEY.*|CODEC_AUTH|GRPC_META_.*))$/;
const PLATFORM_SECRETS = new Set(PLATFORMS.flatMap(({ secretVariables }) => secretVariables));

/** What lets its holder merge, comment or start runs. Agents and gates get none of these. */
function isWithheld(name: string): boolean {
  return OWN_SECRET.test(name) || PLATFORM_SECRETS.has(name);
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !POINTER_NAME.test(name);
}

export function secretsIn(variables: Record<string, string>): string[] {
  return Object.entries(variables)
    .filter(([name]) => isSecretName(name) || isWithheld(name))
    .flatMap(([, value]) => value.split('\n').map((line) => line.trim()))
    .filter((value) => !ORDINARY_VALUE.test(value));
}

/** Also drops any other variable that holds a copy of a withheld token. */
export function withoutTrackerTokens(env: Record<string, string>): Record<string, string> {
  const entries = Object.entries(env);
  const tokens = secretsIn(Object.fromEntries(entries.filter(([name]) => isWithheld(name))));
  return Object.fromEntries(
    entries.filter(([name, value]) => !isWithheld(name) && !tokens.some((token) => value.includes(token))),
  );
}
