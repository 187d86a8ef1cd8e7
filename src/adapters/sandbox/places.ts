// Where users keep credentials, and where tools keep caches.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import which from 'which';
import type { Environment } from '../../system/environment.js';
import { statOf } from './rules.js';

export type Cloud = 'aws' | 'google' | 'azure';

/** A path starts with `/`, `~` or a variable. Where the variable is not set, it stands for this, or else for no path. */
const DEFAULTS: Environment = {
  XDG_CONFIG_HOME: '~/.config',
  XDG_CACHE_HOME: '~/.cache',
  XDG_DATA_HOME: '~/.local/share',
  XDG_STATE_HOME: '~/.local/state',
  XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}`,
  CARGO_HOME: '~/.cargo',
  GOPATH: '~/go',
  GRADLE_USER_HOME: '~/.gradle',
  DOCKER_CONFIG: '~/.docker',
  CLAUDE_CONFIG_DIR: '~/.claude',
  CODEX_HOME: '~/.codex',
  GEMINI_CLI_HOME: '~',
};

export const CLOUDS: Record<Cloud, { variables: RegExp; files: string[] }> = {
  aws: {
    variables: /^AWS_/,
    files: [
      ...['~/.aws', '$AWS_SHARED_CREDENTIALS_FILE', '$AWS_CONFIG_FILE', '$AWS_WEB_IDENTITY_TOKEN_FILE'],
      '$AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE',
    ],
  },
  google: {
    variables: /^(GOOGLE|GCLOUD|CLOUDSDK|VERTEX)_/,
    files: ['~/.config/gcloud', '$CLOUDSDK_CONFIG', '$GOOGLE_APPLICATION_CREDENTIALS'],
  },
  azure: { variables: /^AZURE_/, files: ['~/.azure', '$AZURE_CONFIG_DIR', '$AZURE_FEDERATED_TOKEN_FILE'] },
};

const under = (folder: string, names: string) => names.split(' ').map((name) => `${folder}/${name}`);

/** Those of no model's provider. */
export const CREDENTIALS = [
  ...under('~', '.ssh .gnupg .netrc .git-credentials .pypirc .password-store .vault-token .gem/credentials'),
  ...under(
    '~',
    '.kube .oci .aliyun .boto .s3cfg .gsutil .fly .terraform.d/credentials.tfrc.json .pulumi/credentials.json',
  ),
  ...under('$XDG_CONFIG_HOME', 'gh hub glab-cli tea git/credentials doctl hcloud rclone op sops temporalio'),
  ...under('$XDG_CONFIG_HOME', '.wrangler/config containers/auth.json'),
  ...under('$CARGO_HOME', 'credentials credentials.toml'),
  ...['$DOCKER_CONFIG/config.json', '$XDG_DATA_HOME/keyrings', '$GH_CONFIG_DIR', '$KUBECONFIG', '$GNUPGHOME', '$NETRC'],
  // What answers on these sockets holds keys and passwords.
  ...['$SSH_AUTH_SOCK', '$XDG_CACHE_HOME/git/credential', '~/.git-credential-cache', '~/.1password'],
  ...under('$XDG_RUNTIME_DIR', 'bus gnupg keyring gcr ssh-agent.socket openssh_agent containers/auth.json'),
];

/** What answers on these runs any command outside the sandbox. */
export const SERVICE_SOCKETS = [
  ...['/var/run/docker.sock', '/run/podman', '/run/containerd', '/run/systemd/private', '$DOCKER_HOST'],
  ...['~/.docker/run', '~/.docker/desktop', `/tmp/tmux-${process.getuid?.()}`],
  ...under('$XDG_RUNTIME_DIR', 'docker.sock podman systemd'),
];

/** Our own git reads these, outside any sandbox, and runs the filters that they name. */
export const GIT_SETTINGS = ['~/.gitconfig', '$XDG_CONFIG_HOME/git', '$GIT_CONFIG_GLOBAL'];

/** `/dev` has shared memory, and the GPUs that an evaluator may need. */
export const TEMPORARY = ['/dev', '/tmp', '/var/tmp', ...(process.platform === 'darwin' ? ['/var/folders'] : [])];

/** A variable that moves a temporary folder or a cache, such as `npm_config_cache` or `UV_CACHE_DIR`. */
export const SCRATCH_VARIABLE = /^(TMPDIR|TMP|TEMP|GOTMPDIR|\w*_store_dir|\w*CACHE(_?(DIR|FOLDER|HOME))?)$/i;

/** By the program that uses them. */
const CACHES: Record<string, string[]> = {
  sh: ['$XDG_CACHE_HOME', ...(process.platform === 'darwin' ? ['~/Library/Caches'] : [])],
  npm: ['~/.npm'],
  // `.tools` holds the version that a project pins.
  pnpm: [
    ...['$XDG_DATA_HOME/pnpm', '$PNPM_HOME', '~/Library/pnpm'].flatMap((home) => under(home, 'store .tools')),
    '$XDG_STATE_HOME/pnpm',
  ],
  yarn: ['~/.yarn/berry', '$XDG_DATA_HOME/yarn/berry'],
  bun: ['~/.bun/install/cache'],
  cargo: under('$CARGO_HOME', 'registry git'),
  go: ['$GOPATH/pkg'],
  java: ['~/.m2/repository', '~/.m2/wrapper', '$GRADLE_USER_HOME'],
  uv: ['$XDG_DATA_HOME/uv/python'],
  mise: ['$XDG_STATE_HOME/mise'],
};

/** Settings that lie among caches. The user's next build would run what they say. */
export const AMONG_CACHES = under('$GRADLE_USER_HOME', 'init.d init.gradle init.gradle.kts gradle.properties');

/** A variable may hold several paths, or a socket's address. */
export function expand(paths: string[], env: Environment): string[] {
  return paths.flatMap((path) => {
    const [, start = '', rest = ''] = /^(~|\$\w+)?(.*)$/.exec(path) ?? [];
    if (!start) return [path];
    if (start === '~') return [join(env.HOME || homedir(), rest)];
    const [given, usual] = [env[start.slice(1)], DEFAULTS[start.slice(1)]];
    if (!given) return usual ? expand([usual + rest], env) : [];
    const places = given.replace(/^unix:\/\//, '').split(':');
    return places.filter((place) => isAbsolute(place) && !place.startsWith('//')).map((place) => join(place, rest));
  });
}

/** The caches that exist, and those that an installed tool will want. */
export function cachesOf(env: Environment): string[] {
  const isInstalled = (tool: string) => which.sync(tool, { path: env.PATH || '/bin', nothrow: true }) !== null;
  const isHere = (path: string) => process.platform === 'darwin' || !path.startsWith('~/Library');
  const usual = Object.entries(CACHES).flatMap(([tool, paths]) =>
    expand(paths.filter(isHere), env).filter((path) => statOf(path) || isInstalled(tool)),
  );
  const moved = Object.keys(env).filter((name) => SCRATCH_VARIABLE.test(name));
  return [...usual, ...moved.flatMap((name) => expand([`$${name}`], env))];
}
