import { PLATFORMS } from '../adapters/platforms/declared.js';
import { credentialsIn, secretsOfField } from '../domain/secrets/credentials.js';
import { isSecretName, kindOfField } from '../domain/secrets/names.js';
import { isPlaceholder, secretParts } from '../domain/secrets/values.js';

export { isSecretName };

const OWN_SECRET = /^(AUTORESEARCH_(SECRET|WEBHOOK.*)|TEMPORAL_(API_KEY|TLS_CLIENT_KEY.*|CODEC_AUTH|GRPC_META_.*))$/;
const PLATFORM_SECRETS = new Set(PLATFORMS.flatMap(({ secretVariables }) => secretVariables));

/** What lets its holder merge, comment or start runs. Agents and gates get none of these. */
function isKeptFromJobs(name: string): boolean {
  return OWN_SECRET.test(name) || PLATFORM_SECRETS.has(name);
}

/** Stricter than for a file: a variable named as a key or a token is hidden even if it holds words or a path. */
function secretsOfVariable(name: string, value: string): string[] {
  if (isKeptFromJobs(name)) return secretParts(value);
  if (!isSecretName(name) || isPlaceholder(value)) return [];
  return ['secret', 'identifier'].includes(kindOfField(name)) ? secretParts(value) : secretsOfField([name, value]);
}

/** The values of secret-looking variables, and the credentials inside any other, such as `DATABASE_URL`. */
export function secretsIn(variables: Record<string, string>): string[] {
  const found = Object.entries(variables).flatMap(([name, value]) => [
    ...secretsOfVariable(name, value),
    ...credentialsIn(value),
  ]);
  return [...new Set(found)];
}

/** Also drops any other variable that holds a copy of such a token. */
export function withoutTrackerTokens(env: Record<string, string>): Record<string, string> {
  const entries = Object.entries(env);
  const tokens = secretsIn(Object.fromEntries(entries.filter(([name]) => isKeptFromJobs(name))));
  return Object.fromEntries(
    entries.filter(([name, value]) => !isKeptFromJobs(name) && !tokens.some((token) => value.includes(token))),
  );
}
