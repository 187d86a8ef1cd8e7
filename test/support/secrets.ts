// Made-up credentials. They are put together here, so that no scanner finds one in this repository.
import { createHash } from 'node:crypto';

/** The same letters and digits for the same seed. */
export function random(seed, length = 24) {
  const bytes = createHash('shake256', { outputLength: 2 * length }).update(seed);
  return bytes.digest('base64').replace(/\W/g, '').slice(0, length);
}

export const githubToken = (seed) => ['ghp', random(seed, 36)].join('_');
export const withLogin = (login, address) => address.replace('//', `//${login}@`);
export const keyLines = (seed) => [`MIIE${random(seed, 60)}`, random(`${seed} 2`, 64), `${random(`${seed} 3`, 18)}==`];
export const pem = (lines, label = 'PRIVATE KEY') =>
  [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----`, ''].join('\n');

const base64 = (text) => Buffer.from(text).toString('base64');

/** Private files, each with the values that must be hidden. Most look like words, so that only their place gives them away. */
export const PRIVATE_FILES = {
  '.env': [
    [
      '# Local settings',
      'HOST=localhost',
      'DB_PASSWORD=plain-dotenv-value # rotate in May',
      'export API_TOKEN="double quoted value"',
      "  APP_SECRET = 'single#quoted$value'",
      'SIGNING_KEY="first-of-two-lines',
      'second-of-two-lines"',
      'SMTP_PASS="before-the-escape\\nafter-the-escape"',
      '# OLD_TOKEN=commented-out-value',
      'ADMIN_PW=hunter2',
      `MAILGUN=${random('unnamed')}`,
      `DATABASE_URL=${withLogin('app:p%40ss%2Fin-a-url', 'postgres://db.internal:5432/app')}`,
      `REDIS_URL=${withLogin(':no-user@raw/slash', 'redis://cache:6379')}`,
      `SENTRY_DSN=${withLogin(random('dsn'), 'https://o1.ingest.example/42')}`,
      `ALERTS_URL=https://chat.example/api/webhooks/1234/${random('webhook')}`,
      'JDBC=jdbc:mysql://db/app?user=app&password=in-a-query&ssl=true',
      'ADO="Server=db;User Id=app;Password=in-a-connection;Encrypt=true"',
      'GO_DSN=app:in-a-go-dsn@tcp(db:3306)/app',
    ].join('\n'),
    ['plain-dotenv-value', 'double quoted value', 'single#quoted$value', 'first-of-two-lines', 'second-of-two-lines'],
    ['before-the-escape', 'after-the-escape', 'commented-out-value', 'hunter2', random('unnamed')],
    ['p%40ss%2Fin-a-url', 'p@ss/in-a-url', 'no-user@raw/slash', random('dsn'), random('webhook')],
    ['in-a-query', 'in-a-connection', 'in-a-go-dsn'],
  ],
  'private/account.json': [
    JSON.stringify({
      type: 'service_account',
      private_key: pem(keyLines('json')),
      token_uri: 'https://oauth2.example/token',
      nested: { clientSecret: 'json "quoted" välue', apiKeys: ['first-in-a-list'] },
      auths: { 'registry.example': { auth: base64('deploy:inside-base64') } },
    }).replace('ä', '\\u00e4'),
    keyLines('json'),
    ['json "quoted" välue', 'first-in-a-list', 'inside-base64', base64('deploy:inside-base64')],
  ],
  'private/deep/er/app.yml': [
    [
      'production:',
      '  adapter: postgresql',
      "  password: 'yaml''s own quote'",
      '  secret_key_base: >-',
      '    folded-yaml-value',
      '  env:',
      '    - name: API_TOKEN',
      '      value: named-beside-it',
      '---',
      'secrets: { stripe: under-secrets-7 }',
    ].join('\n'),
    ["yaml's own quote", 'folded-yaml-value', 'named-beside-it', 'under-secrets-7'],
  ],
  'private/settings.json': ['// Local\n{\n  "ApiKeys": [\n    "beside-comments",\n  ],\n}\n', ['beside-comments']],
  'private/app.toml': ['[db]\nport = 5432\npassword = """\nmulti-line-toml"""\n', ['multi-line-toml']],
  'private/credentials': ['[default]\naws_secret_access_key = ini value; with/marks\n', ['ini value; with/marks']],
  'private/app.properties': ['spring.datasource.password=escaped\\:colon\n', ['escaped:colon', 'escaped\\:colon']],
  'private/.npmrc': ['//registry.example:8443/:_auth' + 'Token=npmrc-value\n', ['npmrc-value']],
  'private/.netrc': ['machine example.com login me password netrc-value\n', ['netrc-value']],
  'private/.pgpass': ['db.internal:5432:*:app:pgpass-value\n', ['pgpass-value']],
  'private/settings.xml': ['<server><password>maven-value</password></server>', ['maven-value']],
  'private/local.py': ['SECRET_KEY = "in-python-code"\ntoken = read_token_from(path)\n', ['in-python-code']],
  'private/id_rsa': [pem(keyLines('pem'), 'RSA PRIVATE KEY'), keyLines('pem')],
  'private/db_password': ['a whole file\n', ['a whole file']],
  'private/deploy': ['lone-word-of-2031\n', ['lone-word-of-2031']],
  'private/windows.env': ['\ufeffAPI_KEY=after-a-bom\r\nPIN_TOKEN=before-a-cr\r\n', ['after-a-bom', 'before-a-cr']],
  'private/wide.env': [
    Buffer.from('\ufeffAPI_KEY=in-utf-16-é\r\nTOKEN=wide-ascii\r\n', 'utf16le'),
    ['in-utf-16-é', 'wide-ascii'],
  ],
  'private/short.env': ['TOKEN=将昌表シゲ', ['将昌表シゲ']],
};

export const privateFiles = () =>
  Object.fromEntries(Object.entries(PRIVATE_FILES).map(([path, [text]]) => [path, text]));
export const privateValues = () => Object.values(PRIVATE_FILES).flatMap(([, ...values]) => values.flat());
