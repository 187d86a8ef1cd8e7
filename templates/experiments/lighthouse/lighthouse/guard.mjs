// Fails when site/ looks different from how it did at the last commit that changed this folder.
// To accept a new look: `date > lighthouse/accepted`, and commit that with it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PATIENCE_MS, SITE, TOOLS, withSite } from './browser.mjs';

const WIDTHS = [412, 1280];
// Both pictures come from the same Chrome, so they match exactly. Raise this if images may be compressed.
const MOST_CHANGED_PIXELS = 0;

const { default: puppeteer } = await import('puppeteer-core');
const { default: pixelmatch } = await import('pixelmatch');
const { PNG } = await import('pngjs');

function screenshots(folder) {
  return withSite(folder, async (url, port) => {
    const browser = await puppeteer.connect({ browserURL: `http://127.0.0.1:${port}`, protocolTimeout: PATIENCE_MS });
    const page = await browser.newPage();
    const pictures = [];
    for (const width of WIDTHS) {
      await page.setViewport({ width, height: 800 });
      await page.goto(url, { waitUntil: 'networkidle0', timeout: PATIENCE_MS });
      pictures.push(PNG.sync.read(Buffer.from(await page.screenshot({ fullPage: true }))));
    }
    await browser.disconnect();
    return pictures;
  });
}

async function acceptedScreenshots() {
  const git = (...args) => execFileSync('git', args, { cwd: join(TOOLS, '..'), maxBuffer: 2 ** 30 });
  const commit = String(git('log', '-1', '--format=%H', '--', TOOLS)).trim();
  if (!commit) throw new Error('Commit site/ and lighthouse/ first: that commit is the look to keep.');
  const folder = mkdtempSync(join(tmpdir(), 'accepted-site-'));
  try {
    execFileSync('tar', ['-xf', '-', '-C', folder], { input: git('archive', commit, 'site') });
    return await screenshots(join(folder, 'site'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const accepted = await acceptedScreenshots();
for (const [index, now] of (await screenshots(SITE)).entries()) {
  const { data, width, height } = accepted[index];
  const isResized = now.width !== width || now.height !== height;
  const changed = isResized ? width * height : pixelmatch(data, now.data, null, width, height);
  console.log(`At ${WIDTHS[index]} px wide, ${isResized ? "the page's size" : `${changed} pixels`} changed.`);
  if (changed > MOST_CHANGED_PIXELS) process.exitCode = 1;
}
