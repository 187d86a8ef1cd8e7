import which from 'which';
import type { Environment } from '../../system/environment.js';

const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];

export const BROWSER_FIX = 'Install Chromium or Chrome, or set ui.browser in .autoresearch/config.yaml.';

/** The path of the user's Chromium, or null. A configured one is never replaced by another. */
export function findBrowser(env: Environment, configuredPath?: string | null): string | null {
  const usual = [
    ...['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'],
    ...MAC_APPS.map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`),
  ];
  // An empty path would make the library search this process's own.
  const options = { path: env.PATH || '/dev/null', nothrow: true } as const;
  const found = (configuredPath ? [configuredPath] : usual).map((name) => which.sync(name, options));
  return found.find((path) => path !== null) ?? null;
}
