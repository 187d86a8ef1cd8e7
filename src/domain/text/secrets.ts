const MASK = '[redacted]';
/** Values such as "true", "postgres" or "10000000": hiding those everywhere would garble prompts and output. */
const ORDINARY_VALUE = /^(.{0,7}|[a-z]{8,11}|\d{8,11})$/;
const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|API_?KEY|(^|_)(KEY|PAT|PASS|AUTH))(_|$)/i;
const POINTER_NAME = /_(FILE|PATH|DIR|SOCK|URL|NAME|TYPE|USER)$/i;
const SECRET_SHAPE = /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|sk-(?:ant|proj|or)-[\w-]{20,}|AIza[\w-]{35})/g;
/** Long and with a digit, so that `guest:guest@` in an issue or a template in code is left as it is. */
const URL_PASSWORD = /(:\/\/[^\s/:@"'\\]{0,200}:)(?=[^@\s]{0,400}\d)[\w%.~+=!*-]{10,400}@/g;

/** What lets its holder merge, comment or start runs. Agents and gates get none of these. */
const WITHHELD =
  /^((GH|GITHUB)(_ENTERPRISE)?_TOKEN|CODEUP_(TOKEN|AK_.*)|YUNXIAO_ACCESS_TOKEN|AUTORESEARCH_(SECRET|WEBHOOK.*)|TEMPORAL_(API_KEY|TLS_CLIENT_KEY.*|CODEC_AUTH|GRPC_META_.*))$/;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !POINTER_NAME.test(name);
}

export function secretsIn(variables: Record<string, string>): string[] {
  return Object.entries(variables)
    .filter(([name]) => isSecretName(name) || WITHHELD.test(name))
    .flatMap(([, value]) => value.split('\n').map((line) => line.trim()))
    .filter((value) => !ORDINARY_VALUE.test(value));
}

/** Also drops any other variable that holds a copy of a withheld token. */
export function withoutTrackerTokens(env: Record<string, string>, more: string[] = []): Record<string, string> {
  const entries = Object.entries(env);
  const tokens = [...more, ...secretsIn(Object.fromEntries(entries.filter(([name]) => WITHHELD.test(name))))];
  return Object.fromEntries(
    entries.filter(([name, value]) => !WITHHELD.test(name) && !tokens.some((token) => value.includes(token))),
  );
}

export type Redact = (text: string) => string;

/** The one place that hides secrets: known values, also as JSON would escape them, and well-known shapes. */
export function redactor(secrets: string[]): Redact {
  const forms = new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]));
  const longestFirst = [...forms].sort((a, b) => b.length - a.length);
  return (text) =>
    longestFirst
      .reduce((hidden, secret) => hidden.replaceAll(secret, MASK), text)
      .replace(SECRET_SHAPE, MASK)
      .replace(URL_PASSWORD, `$1${MASK}@`);
}

/** Redacts every string in a JSON value. */
export function redactDeep<T>(value: T, redact: Redact): T {
  if (value === undefined) return value;
  return JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'string' ? redact(item) : item)));
}
