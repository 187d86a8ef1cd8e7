// What a tab shows: its controls, an outline, its overflow and a picture.
import type { Frame, Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { oneLine } from '../../domain/text/text.js';
import type { Rendering } from '../../domain/ui/look.js';
import { findOverflow, valuesOf } from './in-page.js';
import { escaped } from './targets.js';
import { ask, describeError, forReport, type Visit } from './visit.js';

/** Models refuse, or shrink past reading, an image much larger than this. */
const LONGEST_SIDE = 2000;
const LONGEST_OUTLINE = 900;
const ANIMATION_MS = 1000;
const GLANCE = { timeout: 5000 };
const CONTROLS = new Set([
  ...['button', 'checkbox', 'radio', 'switch', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio'],
  ...['textbox', 'searchbox', 'spinbutton', 'slider', 'combobox', 'listbox'],
]);
/** A click on a button's text or icon is one on the button, and a label stands for its field unless it has a role. */
const NEAREST_CONTROL = `xpath=${[
  'ancestor-or-self::*[self::button or self::input or self::select or self::textarea or self::a or self::label or @role][1][not(self::label)]',
  'ancestor-or-self::label[@role]',
  'ancestor-or-self::label//input',
  'id(ancestor-or-self::label/@for)',
].join(' | ')}`;

const AriaNode = z.object({
  role: z.string(),
  name: z.string().optional(),
  text: z.string().optional(),
  disabled: z.boolean().optional(),
  children: z.array(z.unknown()).optional(),
});
type AriaNode = z.infer<typeof AriaNode>;

function flatten(nodes: unknown): AriaNode[] {
  return (Array.isArray(nodes) ? nodes : []).flatMap((given) => {
    const node = typeof given === 'string' ? { role: 'text', text: given } : AriaNode.safeParse(given).data;
    if (!node) return [];
    const inner = flatten(node.children);
    // Playwright hands a wrapper's `aria-disabled` down to controls that work.
    const isWrapper = node.disabled && node.role !== 'group' && inner.some(({ role }) => CONTROLS.has(role));
    return [node, ...inner].map((each) => (isWrapper ? { ...each, disabled: false } : each));
  });
}

async function nodesOf(visit: Visit, pick: (page: Page) => Locator): Promise<AriaNode[]> {
  const snapshot = async (part: Locator) => ((await part.count()) > 0 ? part.first().ariaSnapshotJSON(GLANCE) : []);
  return flatten(await ask(visit, (page) => snapshot(pick(page))));
}

const quoted = (visit: Visit, text: string, limit: number) =>
  JSON.stringify(oneLine(forReport(visit, text, 1000), limit));
const named = (visit: Visit, { role, name }: AriaNode) => (name ? `${role} ${quoted(visit, name, 80)}` : role);

export async function controlsOf(visit: Visit): Promise<string[]> {
  const nodes = await nodesOf(visit, (page) => page.locator('body'));
  return nodes.filter(({ role }) => CONTROLS.has(role)).map((node) => named(visit, node));
}

/** The control that a step's target is, or is a part of. */
export async function controlAt(visit: Visit, target: Locator): Promise<string | null> {
  const [node] = await nodesOf(visit, () => target.locator(NEAREST_CONTROL));
  return node && CONTROLS.has(node.role) ? named(visit, node) : null;
}

/** What a step could name, on one line. An open dialog covers the rest, and where there is much, controls go first. */
export async function outlineOf(visit: Visit): Promise<string> {
  const dialog = await nodesOf(visit, (page) => page.getByRole('dialog').or(page.getByRole('alertdialog')));
  const nodes = [...dialog, ...(await nodesOf(visit, (page) => page.locator('body')))];
  const describe = (node: AriaNode) => {
    const label = node.name || CONTROLS.has(node.role) ? named(visit, node) : '';
    const text = node.text ? quoted(visit, node.text, 100) : '';
    return [label, node.disabled && '(disabled)', label && text && '=', text].filter(Boolean).join(' ');
  };
  const list = (some: AriaNode[]) => [...new Set(some.map(describe).filter(Boolean))].join(', ');
  const whole = list(nodes);
  if (whole.length <= LONGEST_OUTLINE) return whole || 'nothing';
  const isFirst = (node: AriaNode) => dialog.includes(node) || CONTROLS.has(node.role);
  const parts = [list(nodes.filter(isFirst)), list(nodes.filter((node) => !isFirst(node) && node.role !== 'link'))];
  const links = list(nodes.filter(({ role }) => role === 'link'));
  return [...parts, links]
    .filter(Boolean)
    .map((part) => oneLine(part, LONGEST_OUTLINE / 3))
    .join(', ');
}

export async function overflowOf(visit: Visit): Promise<Rendering['overflow']> {
  const found = await ask(visit, (page) => page.evaluate(findOverflow, ANIMATION_MS));
  if (!found) return null;
  const text = found.text.trim() && ` ${quoted(visit, found.text.trim(), 40)}`;
  return { px: found.px, element: oneLine(forReport(visit, found.selector, 80)) + text };
}

/** The secrets are compared here, or in Playwright's own world, so that the page's scripts are not handed them. */
async function showingSecrets({ secrets }: Visit, frame: Frame): Promise<Locator[]> {
  if (secrets.values.size === 0) return [];
  const fields = frame.locator('input, textarea, select');
  const values = await fields.evaluateAll(valuesOf);
  return [
    frame.getByText(new RegExp([...secrets.values].map(escaped).join('|'), 'i')),
    ...values.flatMap((value, index) => (secrets.hide(value) === value ? [] : fields.nth(index))),
  ];
}

/** It is as wide as the page scrolls. Returns why there is none, or null. */
export async function takePicture(visit: Visit, path: string, overflowPx: number): Promise<string | null> {
  const { width, height } = visit.screen.viewport;
  const size = {
    width: Math.min(width + overflowPx, Math.max(width, LONGEST_SIDE)),
    height: Math.max(height, LONGEST_SIDE),
  };
  const masks = await ask(visit, (page) => Promise.all(page.frames().map((frame) => showingSecrets(visit, frame))));
  if (!masks) return 'the page does not answer';
  const still = { animations: 'disabled', caret: 'hide', timeout: 30_000 } as const;
  return visit.page
    .screenshot({ path, fullPage: true, clip: { x: 0, y: 0, ...size }, mask: masks.flat(), ...still })
    .then(() => null, describeError);
}
