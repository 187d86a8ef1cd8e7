// What the evaluator and the guard share: their packages, a server on loopback, and Chrome.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const TOOLS = fileURLToPath(new URL('.', import.meta.url));
export const SITE = join(TOOLS, '../site');

// Experiments are measured in a checkout of their own, which starts with no packages. npm writes this file last.
if (!existsSync(join(TOOLS, 'node_modules/.package-lock.json'))) {
  execFileSync('npm', ['install', '--no-package-lock', '--no-audit', '--no-fund'], { cwd: TOOLS, stdio: [0, 2, 2] });
}

/** Serves `folder`, and calls `use` with its address and the debugging port of a new Chrome. */
export async function withSite(folder, use) {
  const { default: sirv } = await import('sirv');
  const { launch } = await import('chrome-launcher');
  // Chrome refuses to start as root with its sandbox on, as in a container.
  const chrome = await launch({ chromeFlags: ['--headless=new', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])] });
  const server = createServer(sirv(folder)).listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    return await use(`http://127.0.0.1:${server.address().port}/`, chrome.port);
  } finally {
    chrome.kill();
    server.close();
  }
}
