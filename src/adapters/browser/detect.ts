import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { TEST_PAGE, type UiSettings } from '../../domain/ui/settings.js';
import { namesIn, readIfPresent } from '../../system/files.js';
import { parseJson } from '../../system/json.js';
import type { App } from './protocol.js';

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });
/** Dev servers that take their port from a flag only. The flag reaches a script's last command. */
const WANTS_PORT_FLAG = /(?:^|&& *)(?:vite|astro|ng serve|webpack serve|webpack-dev-server)(?: [^&|;]*)?$/;
const WEB_FRAMEWORK =
  /(?:^|[\s"'/])(?:vite|next|nux[ti]|astro|ng serve|webpack serve|webpack-dev-server|react-scripts|vue-cli-service|remix|react-router|gatsby|parcel|rsbuild|svelte-kit|ember|docusaurus|vitepress|eleventy)(?:$|[\s"'])/;
const STATIC_FOLDERS = ['.', 'public', 'dist', 'build'];

function scriptOf(dir: string): { name: string; command: string } | null {
  const scripts = parseJson(Manifest, readIfPresent(join(dir, 'package.json')) ?? '')?.scripts ?? {};
  const name = ['dev', 'start'].find((script) => scripts[script]);
  return name ? { name, command: scripts[name] ?? '' } : null;
}

function startScript(dir: string): App | null {
  const script = scriptOf(dir);
  return script && { start: `npm run ${script.name}${WANTS_PORT_FLAG.test(script.command) ? ' -- --port $PORT' : ''}` };
}

const staticFolder = (dir: string) => STATIC_FOLDERS.find((name) => existsSync(join(dir, name, 'index.html')));

/** Whether `dir` surely holds web pages. A `start` script alone may as well be that of an API or a bot. */
export function hasFrontEnd(dir: string): boolean {
  return staticFolder(dir) !== undefined || WEB_FRAMEWORK.test(scriptOf(dir)?.command ?? '');
}

function configuredOrUsual(dir: string, ui: UiSettings): App | null {
  if (ui.start) return { start: ui.start };
  if (ui.static) return { static: ui.static };
  const folder = staticFolder(dir);
  return startScript(dir) ?? (folder ? { static: folder } : null);
}

/** How to serve the checkout `dir`, and which pages to open. Null when it holds no web app that can be told. */
export function findApp(dir: string, ui: UiSettings): { app: App; pages: string[] } | null {
  const app = configuredOrUsual(dir, ui);
  if (app) return { app, pages: ui.pages ?? ['/'] };
  const loose = namesIn(dir).filter((name) => name.endsWith('.html') && name !== TEST_PAGE);
  const pages = ui.pages ?? loose.sort().map((name) => `/${encodeURIComponent(name)}`);
  return loose.length > 0 ? { app: { static: '.' }, pages } : null;
}
