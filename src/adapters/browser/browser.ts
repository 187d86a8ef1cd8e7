import { readFileSync, statSync } from 'node:fs';
import which from 'which';
import type { Environment } from '../../system/environment.js';
import { readIfPresent } from '../../system/files.js';

const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];
const CHROME = 'google-chrome-stable_current_amd64';
const fromGoogle = (file: string, install: string) =>
  `curl -fLo /tmp/${file} https://dl.google.com/linux/direct/${file} && sudo ${install} /tmp/${file}`;
/** By the ids of /etc/os-release. */
const INSTALL: Record<string, string> = {
  debian: 'sudo apt-get install chromium',
  linuxmint: 'sudo apt-get install chromium',
  // Its own Chromium is a snap, which cannot start in the sandbox.
  ubuntu: fromGoogle(`${CHROME}.deb`, 'apt-get install'),
  fedora: 'sudo dnf install chromium',
  rhel: 'sudo dnf install epel-release && sudo dnf install chromium',
  arch: 'sudo pacman -S chromium',
  alpine: 'apk add chromium',
  suse: 'sudo zypper install chromium',
};

export interface System {
  platform: string;
  arch: string;
  /** The text of /etc/os-release. */
  release: string;
}

function installCommand({ platform, arch, release }: System): string | undefined {
  if (platform === 'darwin') return 'brew install --cask google-chrome';
  const idsIn = (key: string) => new RegExp(`^${key}=["']?([^"'\\n]*)`, 'm').exec(release)?.[1]?.split(' ') ?? [];
  const id = [...idsIn('ID'), ...idsIn('ID_LIKE')].find((each) => Object.hasOwn(INSTALL, each));
  const command = id && INSTALL[id];
  return id === 'ubuntu' && arch !== 'x64' ? command?.replaceAll('amd64', arch) : command;
}

/** How to get a browser on this system. */
export function browserFix(
  system: System = { platform: process.platform, arch: process.arch, release: readIfPresent('/etc/os-release') ?? '' },
): string {
  const command = installCommand(system);
  const install = command ? `Install one with \`${command}\`` : 'Install Chromium or Chrome';
  return `${install}, or set ui.browser in .autoresearch/config.yaml.`;
}

/** Ubuntu's `chromium-browser` is a script that starts the snap. */
export function isSnap(path: string): boolean {
  if (path.startsWith('/snap/')) return true;
  return statSync(path).size < 16_384 && readFileSync(path, 'latin1').includes('/snap/bin/');
}

/** The path of the user's Chromium, or null. A configured one is never replaced by another, and a snap comes last. */
export function findBrowser(env: Environment, configuredPath?: string | null): string | null {
  const usual = [
    ...['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'],
    ...MAC_APPS.map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`),
  ];
  // An empty path would make the library search this process's own.
  const options = { path: env.PATH || '/dev/null', nothrow: true } as const;
  const found = (configuredPath ? [configuredPath] : usual).flatMap((name) => which.sync(name, options) ?? []);
  return found.find((path) => !isSnap(path)) ?? found[0] ?? null;
}
