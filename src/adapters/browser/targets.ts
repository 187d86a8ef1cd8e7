// How a step's words find an element. Each function lists its ways, the surest first.
import { errors, type Locator, type Page } from 'playwright-core';
import { asPattern, duration } from '../../domain/text/text.js';

export class MissingTarget extends Error {}

type Role = Parameters<Page['getByRole']>[0];
export type Ways = (scope: Locator, name: string) => Locator[];

const SELECTOR = /^(?:[#.[]|css=)/;
const FIELD =
  'input, textarea, select, [contenteditable], [role=textbox], [role=searchbox], [role=combobox], [role=listbox]';
const TOGGLES: Role[] = ['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio'];
const WIDGETS: Role[] = ['tab', 'menuitem', 'option', 'treeitem', 'combobox'];
/** Neither a digit nor a letter of any script. Playwright's selectors cannot carry every pattern with the `u` flag. */
const SIGNS = '[^0-9A-Za-z\\u00c0-\\u00d6\\u00d8-\\u1fff\\u3040-\\ud7ff]*';

const anyOf = (tags: string, roles: string) =>
  [...tags.split(' ').map((tag) => `self::${tag}`), ...roles.split(' ').map((role) => `@role="${role}"`)].join(' or ');
const UNIT = anyOf('tr li dialog form fieldset article', 'row listitem dialog alertdialog form group article');
const REGION = anyOf('table section nav aside header footer details', 'region navigation tabpanel menu alert status');
/** The nearest such part of the page. Where it is all `div`s, that is the nearest element with a button or a field. */
const CONTAINER = `xpath=ancestor-or-self::*[${UNIT} or ${REGION} or ((.//button or .//input) and not(ancestor::*[${UNIT}]))][1]`;

/** As a pattern, with any white space for its own. */
export const escaped = (text: string) => asPattern(text).replace(/\s+/g, '\\s+');
/** The whole name in any case, with signs around it: `Email *`, `Email:`, or an icon before it. */
const loosely = (name: string) => new RegExp(`^${SIGNS}${escaped(name)}${SIGNS}$`, 'i');
const shown = (locator: Locator) => locator.filter({ visible: true });
const union = (locators: Locator[]) => locators.reduce((all, one) => all.or(one));
const byRole = (scope: Locator, roles: Role[], name?: string | RegExp) =>
  union(roles.map((role) => scope.getByRole(role, { name, exact: true })));

/** Tries each way with the name as written, and then loosely. */
const byName =
  (ways: (scope: Locator, name: string | RegExp) => Locator[]): Ways =>
  (scope, name) =>
    SELECTOR.test(name) ? [scope.locator(name)] : [...ways(scope, name), ...ways(scope, loosely(name))];
const visible =
  (ways: Ways): Ways =>
  (scope, name) =>
    ways(scope, name).map(shown);
const exact = { exact: true };

/** A button called "Log in" wins over a heading that says the same. */
export const clickable = visible(
  byName((scope, name) => [
    byRole(scope, ['button', 'link'], name),
    byRole(scope, WIDGETS, name),
    scope.getByText(name, exact),
    union([scope.getByLabel(name, exact), scope.getByTitle(name, exact), scope.getByAltText(name, exact)]),
  ]),
);

const buttonOfForm = visible(
  byName((scope, name) => [byRole(scope.locator('form:has(input:focus, textarea:focus)'), ['button'], name)]),
);

/** Who has just filled in a form means its "Log in" button, and not the link of that name in the header. */
export const pressable: Ways = (scope, name) => [...buttonOfForm(scope, name), ...clickable(scope, name)];

const fieldsNamed = (scope: Locator, name: string | RegExp) => [
  scope.getByLabel(name, exact).or(scope.getByPlaceholder(name, exact)).and(scope.locator(FIELD)),
  byRole(scope, ['textbox', 'searchbox', 'spinbutton', 'combobox', 'listbox'], name),
];
export const field = visible(byName(fieldsNamed));

/** A custom select may be a plain button, or show only its placeholder. */
export const chooser: Ways = (scope, name) => [...field(scope, name), ...clickable(scope, name)];

export const option = visible(
  byName((scope, name) => [byRole(scope, ['option', 'menuitem', 'menuitemradio', 'treeitem'], name)]),
);

/** A styled box is often hidden behind its label, and that of a list's item often has no label. */
export const toggle = visible(
  byName((scope, name) => [
    byRole(scope, TOGGLES, name),
    scope.getByText(name, exact).locator('xpath=ancestor-or-self::label'),
    byRole(scope.getByText(name, exact).locator(`xpath=ancestor::*[${anyOf('tr li', 'row listitem')}][1]`), TOGGLES),
  ]),
);

/** The input may be hidden. Anything else is clicked, and must open a file chooser. */
export const fileTaker: Ways = (scope, name) => [
  ...byName((_, label) => [scope.getByLabel(label, exact).and(scope.locator('input[type=file]'))])(scope, name),
  ...clickable(scope, name),
];

/** What `in` names: an element with that label, or the part of the page around that text. */
export const container = visible((scope, name) => {
  if (SELECTOR.test(name)) return [scope.locator(name)];
  const around = (text: string | RegExp) => shown(scope.getByText(text, exact)).locator(CONTAINER);
  const labelled = (label: string | RegExp) => [
    scope.getByLabel(label, exact).or(scope.getByPlaceholder(label, exact)),
    byRole(scope, ['combobox', 'textbox', 'listbox'], label),
    around(label),
  ];
  return [...labelled(name), ...labelled(loosely(name)), around(new RegExp(`(?:^|\\W)${escaped(name)}(?:\\W|$)`))];
});

/** What `expect` sees: a part of a text in the same case, or the whole name of a control or an image. */
export function sighted(scope: Locator, text: string): Locator {
  if (text.startsWith('css=')) return shown(scope.locator(text));
  const names = [scope.getByLabel(text, exact), scope.getByPlaceholder(text, exact)];
  return shown(
    union([scope.getByText(new RegExp(escaped(text))), ...names, byRole(scope, ['button', 'link', 'img'], text)]),
  );
}

export const inAnyCase = (scope: Locator, text: string) => shown(scope.getByText(text));

export const hasText = (value: string, text: string) => new RegExp(escaped(text)).test(value);

/** Waits until any way finds something, and gives all that the surest of those finds. */
export async function find(ways: Locator[], what: string, timeout: number): Promise<Locator> {
  const deadline = Date.now() + timeout;
  do {
    await union(ways)
      .first()
      .waitFor({ state: 'attached', timeout: Math.max(1, deadline - Date.now()) })
      .catch((error) => {
        if (!(error instanceof errors.TimeoutError)) throw error;
      });
    // The page may have drawn it anew in between.
    for (const way of ways) if ((await way.count()) > 0) return way;
  } while (Date.now() < deadline);
  throw new MissingTarget(`${what} was not found within ${duration(timeout)}.`);
}
