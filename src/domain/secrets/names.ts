// What a name says about its value: the one rule for variables, fields of files and git settings.

/** As in `DB_PASSWORD_PROD`, `SECRET_KEY_BASE` and `TOKEN2`: the word before it is the one that counts. */
const VARIANT = /(_(BASE|BASE64|B64|HEX|VALUE|PROD|PRODUCTION|STAGING|DEV|TEST|LIVE|LOCAL|OLD|NEW)|_?\d)+$/;
const PASSWORD = /(PASSWORD|PASSWD|PASSPHRASE|(^|_)(PASS|PWD|PW))$/;
const SECRET =
  /(TOKEN|SECRET|(API|SECRET|ACCESS|PRIVATE)KEY|(^|_)(KEY|PAT|PIN|AUTH|SALT|PEPPER|PSK|AUTHORIZATION|SIG|SIGNATURE|SECRETS|TOKENS|PASSWORDS|API_KEYS))$/;
/** A secret's word before the last word, as in `TOKEN_TABLE`, or a last word that settings have too. */
const AMBIGUOUS =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|(^|_)(KEY|PAT|PASS|AUTH))_|(CREDENTIALS?|(^|_)COOKIE)$/;
const ADDRESS = /(^|_)(WEBHOOK(_UR[LI])?|DSN)$/;
/** As in `TOKEN_FILE`, `TOKEN_EXPIRY` and `AUTH_PROVIDER`. */
const ABOUT_A_SECRET =
  /(^|_)(FILE|PATH|DIR|SOCK|URL|NAME|TYPE|USER|URI|ENDPOINT|HOST|DOMAIN|PROVIDERS?|METHOD|MODE|DRIVER|SCHEME|STRATEGY|PREFIX|FIELD|ALG|ALGORITHM|ISSUER|AUDIENCE|SCOPES?|EXPIRY|EXPIRES(_IN|_AT)?|EXPIRATION|TTL|TIMEOUT|LIFETIME|LENGTH|POLICY|ENABLED|REQUIRED|USERNAME|EMAIL|REGION|ALIAS|HELPER|COMMAND)$/;
const KEY_OF_DATA = /(^|(^|_)(PRIMARY|FOREIGN|SORT|PARTITION|CACHE|ROUTING|PROJECT|STORAGE)_)KEY$/;
const PUBLIC = /(^|_)(ID|IDS|UUID|GUID|SHA\d*|HASH|COMMIT|REVISION|DIGEST|CHECKSUM|INTEGRITY|VERSION|FINGERPRINT)$/;

/** Every name that is taken for a secret's has one of these in it. */
export const NAME_PARTS = 'token|secret|pass|pw|key|pat|pin|auth|credential|salt|pepper|psk|cookie|sig|webhook|dsn';

export type FieldKind =
  | 'password'
  | 'secret'
  /** A secret or a setting, and the value tells which: `API_KEY_STRIPE`, `TOKEN_TABLE`. */
  | 'ambiguous'
  /** Most often the key of a map or a table: `key`, `primaryKey`. */
  | 'identifier'
  /** An address that lets in whoever has it: `SLACK_WEBHOOK_URL`. */
  | 'address'
  /** No secret, however random its value looks: `BUILD_SHA`. */
  | 'public'
  | 'other';

const inCapitals = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .toUpperCase();

/** Its value says where a secret is, whose it is or how it is used. */
export const isAboutASecret = (name: string) => ABOUT_A_SECRET.test(inCapitals(name));

/** The name may be in any style, such as `DB_PASSWORD`, `db.password`, `clientSecret` or `_authToken`. */
export function kindOfField(field: string): FieldKind {
  const name = inCapitals(field);
  const stem = name.replace(VARIANT, '');
  if (PASSWORD.test(stem)) return 'password';
  if (KEY_OF_DATA.test(name)) return 'identifier';
  if (SECRET.test(stem)) return 'secret';
  if (ADDRESS.test(stem)) return 'address';
  if (AMBIGUOUS.test(name) && !ABOUT_A_SECRET.test(name)) return 'ambiguous';
  return PUBLIC.test(name) ? 'public' : 'other';
}

/** For a variable of the environment, where `PWD` is the shell's folder. */
export function isSecretName(name: string): boolean {
  return name !== 'PWD' && !['public', 'other'].includes(kindOfField(name));
}
