import type { Environment } from '../../../system/environment.js';
import type { Remote } from '../../git/remote-address.js';

/** github.com and its ghe.com tenants, as against a company's own server. */
export function isCloud(host: string): boolean {
  return host === 'github.com' || host.endsWith('.ghe.com');
}

/** The host of the web pages and of git, from any of GitHub's names for it. */
export function webHost(host: string): string {
  const bare = host.toLowerCase().replace(/^(api|ssh|www)\./, '');
  return isCloud(bare) ? bare : host.toLowerCase();
}

export function apiUrlOf(host: string): string {
  return isCloud(host) ? `https://api.${host}` : `https://${host}/api/v3`;
}

export function isGitHub({ host }: Remote, env: Environment): boolean {
  if (host === null) return false;
  const api = env.GITHUB_API_URL && URL.canParse(env.GITHUB_API_URL) ? new URL(env.GITHUB_API_URL).host : null;
  return isCloud(webHost(host)) || host.startsWith('github.') || host === api || host === env.GH_HOST?.toLowerCase();
}
