// Prints Lighthouse's performance score for site/, from 0 to 100.
import { PATIENCE_MS, SITE, withSite } from './browser.mjs';

const SETTINGS = {
  // The five that make the score, and the page's weight.
  onlyAudits: [
    'first-contentful-paint',
    'largest-contentful-paint',
    'total-blocking-time',
    'cumulative-layout-shift',
    'speed-index',
    'total-byte-weight',
  ],
  disableFullPageScreenshot: true,
  // By default Lighthouse gives up on a page that has not painted after 30 s, which a slow page on a busy machine needs.
  maxWaitForFcp: PATIENCE_MS,
  maxWaitForLoad: PATIENCE_MS,
};

const { default: lighthouse } = await import('lighthouse');
const { lhr } = await withSite(SITE, (url, port) => lighthouse(url, { ...SETTINGS, port }));
const { score } = lhr.categories.performance;
if (score === null) throw new Error(`Lighthouse gave no score. ${lhr.runtimeError?.message ?? ''}`);

console.log(`performance: ${Math.round(score * 100)}`);
console.log(`transfer_kb: ${(lhr.audits['total-byte-weight'].numericValue / 1000).toFixed(1)}`);
