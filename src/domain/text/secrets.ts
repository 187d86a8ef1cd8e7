const MASK = '[redacted]';
const SECRET_SHAPE =
  /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|glpat-[\w.-]{20,}|github_pat_\w{30,}|sk-(?:ant|proj|or)-[\w-]{20,}|AIza[\w-]{35})/g;
/** Long and with a digit, so that `guest:guest@` in an issue or a template in code is left as it is. */
const URL_PASSWORD = /(:\/\/[^\s/:@"'\\]{0,200}:)(?=[^@\s]{0,400}\d)[\w%.~+=!*-]{10,400}@/g;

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
