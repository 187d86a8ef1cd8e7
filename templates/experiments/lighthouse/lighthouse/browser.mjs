// What the evaluator and the guard share: their packages, a server on loopback, and Chrome.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const TOOLS = fileURLToPath(new URL('.', import.meta.url));
export const SITE = join(TOOLS, '../site');
/** For anything that a busy machine makes slow. The experiment's time budget stops a page that never loads. */
export const PATIENCE_MS = 300_000;

/** Each evaluation starts from a fresh checkout, so the packages are installed once, in npm's cache folder. */
function linkPackages() {
  const manifest = readFileSync(join(TOOLS, 'package.json'));
  const version = createHash('sha256').update(manifest).digest('hex').slice(0, 16);
  const folder = join(process.env.npm_config_cache ?? join(homedir(), '.npm'), '_lighthouse', version);
  // npm writes this file last.
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), manifest);
    execFileSync('npm', ['install', '--no-package-lock', '--no-audit', '--no-fund'], { cwd: folder, stdio: [0, 2, 2] });
  }
  rmSync(join(TOOLS, 'node_modules'), { recursive: true, force: true });
  symlinkSync(join(folder, 'node_modules'), join(TOOLS, 'node_modules'));
}

if (!existsSync(join(TOOLS, 'node_modules/.package-lock.json'))) linkPackages();

/** Serves `folder`, and calls `use` with its address and the debugging port of a new Chrome. */
export async function withSite(folder, use) {
  const { default: sirv } = await import('sirv');
  const { launch } = await import('chrome-launcher');
  // Chrome refuses to start as root with its sandbox on, as in a container.
  const chromeFlags = ['--headless=new', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])];
  const chrome = await launch({ chromeFlags, connectionPollInterval: 500, maxConnectionRetries: PATIENCE_MS / 500 });
  const server = createServer(sirv(folder)).listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    return await use(`http://127.0.0.1:${server.address().port}/`, chrome.port);
  } finally {
    chrome.kill();
    server.close();
  }
}
