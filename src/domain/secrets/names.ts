// What a name says about its value.

const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|API_?KEY|(^|_)(KEY|PAT|PASS|AUTH))(_|$)/i;
const POINTER_NAME = /_(FILE|PATH|DIR|SOCK|URL|NAME|TYPE|USER)$/i;

/** For a variable of the environment. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !POINTER_NAME.test(name);
}

const PASSWORD = /(PASSWORD|PASSWD|PASSPHRASE|(^|_)(PASS|PWD|PW))(_?\d*)$/;
const MORE_SECRETS =
  /((^|_)(SALT|PEPPER|PSK|COOKIE|AUTHORIZATION|SIG|SIGNATURE|SECRETS|TOKENS|PASSWORDS|API_KEYS)|(SECRET|ACCESS|PRIVATE)KEY|(TOKEN|SECRET|KEY)\d+)$/;
/** As in `TOKEN_EXPIRY` and `AUTH_PROVIDER`. */
const ABOUT_A_SECRET =
  /_(URI|ENDPOINT|HOST|DOMAIN|PROVIDERS?|METHOD|MODE|DRIVER|SCHEME|STRATEGY|PREFIX|HEADER|FIELD|ALG|ALGORITHM|ISSUER|AUDIENCE|SCOPES?|EXPIRY|EXPIRES(_IN|_AT)?|EXPIRATION|TTL|TIMEOUT|LIFETIME|LENGTH|POLICY|ENABLED|REQUIRED|USERNAME|EMAIL|REGION|ALIAS|HELPER|COMMAND)$/;
const KEY_OF_DATA = /(^|(^|_)(PRIMARY|FOREIGN|SORT|PARTITION|CACHE|ROUTING|PROJECT|STORAGE)_)KEY$/;
const PUBLIC = /(^|_)(ID|IDS|UUID|GUID|SHA\d*|HASH|COMMIT|REVISION|DIGEST|CHECKSUM|INTEGRITY|VERSION|FINGERPRINT)$/;

/** Every name that is taken for a secret's has one of these in it. */
export const NAME_PARTS = 'token|secret|pass|pw|key|pat|auth|credential|salt|pepper|psk|cookie|sig';

/** `wordy`: a secret unless its value is only words. `public`: no secret, however random its value looks. */
export type FieldKind = 'password' | 'secret' | 'wordy' | 'public' | 'other';

/** For a field of a file or a connection string, such as `db.password`, `clientSecret` or `_authToken`. */
export function kindOfField(field: string): FieldKind {
  const name = field
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .toUpperCase();
  if (PASSWORD.test(name)) return 'password';
  if (KEY_OF_DATA.test(name)) return 'wordy';
  if (MORE_SECRETS.test(name) || (isSecretName(name) && !ABOUT_A_SECRET.test(name))) return 'secret';
  return PUBLIC.test(name) ? 'public' : 'other';
}
