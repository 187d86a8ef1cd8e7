// What a browser's evidence means for an issue's criteria and its review.

import type { Criterion, Issue } from '../issue/issue.js';
import { asPattern } from '../text/text.js';
import type { UiReport } from '../ui/report.js';
import { asksForScrolling } from '../ui/scrolling.js';
import type { UiSettings } from '../ui/settings.js';
import type { GateReport } from './gate.js';
import type { ProvingTest } from './proof.js';
import type { Finding, Review } from './review.js';

const LIKE_THE_DESIGN = 'The pages look like the design images.';
const DESCRIBES_A_PAGE = /\.(?:html?|css|s[ac]ss|less|[jt]sx|vue|svelte|astro|erb|jinja2?|njk|twig|hbs|ejs|pug)$/i;

/** Numbered on from the issue's own. */
export function visualCriteria({ criteria, designs }: UiSettings, issue: Issue): Criterion[] {
  const texts = criteria.length === 0 && designs.length > 0 ? [LIKE_THE_DESIGN] : criteria;
  return texts.map((text, index) => ({ id: issue.criteria.length + index + 1, text }));
}

export function mayScroll(ui: UiSettings, issue: Issue | null, guidance: string[] = []): boolean {
  const criteria = [...(issue?.criteria ?? []).map(({ text }) => text), ...ui.criteria];
  return asksForScrolling(criteria, [issue?.title ?? '', issue?.body ?? '', ...guidance]);
}

export function hasScreenshots(gate: GateReport): boolean {
  return Boolean(gate.ui?.screenshots.length);
}

export const altersPages = (changed: { path: string }[]) => changed.some(({ path }) => DESCRIBES_A_PAGE.test(path));

export function provingFlows({ flows = [], screenshots }: UiReport): ProvingTest[] {
  // With no picture of the base, its app did not come up.
  const weak = !screenshots.some(({ before }) => before);
  return flows.flatMap(({ name, result }) => (result === 'proof' ? { test: `flow ${name}`, weak } : []));
}

/** All that a reviewer may cite: the flows that pass, and each picture by its name or its file's. */
function citable({ screenshots, flows = [] }: UiReport): string[] {
  return [
    ...flows.flatMap(({ name, result }) => (result === 'proof' || result === 'passed' ? name : [])),
    ...screenshots.flatMap(({ name, path }) => [name, path.slice(path.lastIndexOf('/') + 1)]),
  ];
}

function cites(text: string, name: string): boolean {
  return new RegExp(`(?<![a-z\\d])${asPattern(name)}(?![a-z\\d])`, 'i').test(text);
}

function unseenFinding({ id, text, seen }: Review['criteria'][number]): Finding {
  const cited = seen ? ` It cites "${seen}", which is neither.` : '';
  return {
    dimension: 'tests',
    severity: 'serious',
    file: null,
    line: null,
    problem: `Criterion ${id} (${text}) is about the screen, but the review has no passing flow and no picture that shows it.${cited}`,
    fix: 'Give a flow in your answer that does what the criterion says, and ends where its result can be seen.',
  };
}

/**
 * No criterion about the screen is met unseen. Where the reviewer does not say whether one is, the product decides: it
 * is if the change is visible, and then a flow that is proof stands for the citation.
 */
export function withUnseen(review: Review, { ui }: GateReport): Review {
  if (!ui?.screenshots.length) return review;
  const probes = review.probes.flatMap(({ played }) => played?.flow ?? []);
  const all = { ...ui, flows: [...(ui.flows ?? []), ...probes] };
  // A review that fails anyway has not had its flows played, which is no fault of the change.
  const names = [...citable(all), ...(review.flows ?? []).map(({ name }) => name)];
  const unseen = review.criteria.filter(({ met, isOnScreen, seen, evidence }) => {
    const needsCitation = isOnScreen ?? (Boolean(seen) || (ui.isVisible && provingFlows(all).length === 0));
    const citation = seen || (/\bflow\b|\.png\b/i.test(evidence) ? evidence : '');
    return met && needsCitation && !names.some((name) => cites(citation, name));
  });
  return {
    ...review,
    criteria: review.criteria.map((each) => (unseen.includes(each) ? { ...each, met: false } : each)),
    findings: [...unseen.map(unseenFinding), ...review.findings],
  };
}
