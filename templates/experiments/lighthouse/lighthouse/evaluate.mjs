// Prints Lighthouse's performance score for site/, from 0 to 100.
import { SITE, withSite } from './browser.mjs';

const { default: lighthouse } = await import('lighthouse');
const { lhr } = await withSite(SITE, (url, port) => lighthouse(url, { port, onlyCategories: ['performance'] }));
const { score } = lhr.categories.performance;
if (score === null) throw new Error(`Lighthouse gave no score. ${lhr.runtimeError?.message ?? ''}`);

console.log(`performance: ${Math.round(score * 100)}`);
console.log(`transfer_kb: ${(lhr.audits['total-byte-weight'].numericValue / 1000).toFixed(1)}`);
