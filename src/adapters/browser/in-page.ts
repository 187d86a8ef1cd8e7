// Functions that run in the page. Playwright sends each as its source, so none may use another, or an import.

/** As much of the DOM as they need. TypeScript's own declarations would replace Node's in the whole program. */
export interface PageElement {
  localName: string;
  id: string;
  classList: Iterable<string>;
  children: Iterable<PageElement>;
  textContent: string | null;
  clientWidth: number;
  scrollWidth: number;
  value?: string;
  labels?: ArrayLike<PageElement> | null;
  selectedOptions?: Iterable<{ label: string }>;
  options?: Iterable<{ label: string; value: string; disabled: boolean }>;
  dispatchEvent(event: Event): boolean;
  getAttribute(name: string): string | null;
  getBoundingClientRect(): { left: number; right: number; width: number };
  matches(selector: string): boolean;
}

interface Animation {
  finished: Promise<unknown>;
  effect: { getComputedTiming(): { endTime: number } } | null;
}

declare const document: {
  readyState: string;
  documentElement: PageElement;
  body: PageElement | null;
  scrollingElement: PageElement | null;
  getAnimations(): Animation[];
};
declare const window: {
  scrollX: number;
  setTimeout(run: unknown, ms?: number, ...rest: unknown[]): number;
  clearTimeout(id: number): void;
  __untilQuiet?(quietMs: number, mostMs: number): Promise<void>;
};
declare const getComputedStyle: (element: PageElement) => { overflowX: string; position: string; direction: string };
declare const MutationObserver: new (onChange: () => void) => { observe(node: unknown, what: object): void };

/** Runs before the page's own scripts. A page is at work while it changes, or has a short timer running. */
export function watchWork(shortMs: number): void {
  const [set, clear] = [window.setTimeout.bind(window), window.clearTimeout.bind(window)];
  const now = performance.now.bind(performance);
  const timers = new Map<number, number>();
  let changedAt = 0;
  window.setTimeout = (run, ms, ...rest) => {
    const [id, delay] = [set(run, ms, ...rest), Number(ms) || 0];
    if (delay < shortMs) timers.set(id, now() + delay);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clear(id);
  };
  new MutationObserver(() => {
    changedAt = now();
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  window.__untilQuiet = async (quietMs, mostMs) => {
    const began = now();
    const busyUntil = () => [...timers.values()].reduce((a, b) => Math.max(a, b), Math.max(began, changedAt));
    while (now() < Math.min(busyUntil() + quietMs, began + mostMs)) await new Promise((next) => set(next, 25));
  };
}

export function untilQuiet({ quietMs, mostMs }: { quietMs: number; mostMs: number }): Promise<void> | undefined {
  return window.__untilQuiet?.(quietMs, mostMs);
}

export interface Overflow {
  px: number;
  /** The widest element that crosses the edge, as a selector, and its text. */
  selector: string;
  text: string;
}

/** How far a user can scroll the page sideways, once whatever slides in has arrived. */
export async function findOverflow(mostMs: number): Promise<Overflow | null> {
  const { documentElement: root, body, scrollingElement: scroller } = document;
  if (!body || !scroller) return null;
  const excess = () => scroller.scrollWidth - scroller.clientWidth;
  // The viewport takes the body's overflow where the root has none.
  const owner = getComputedStyle(root).overflowX === 'visible' ? body : root;
  if (excess() < 1 || ['hidden', 'clip'].includes(getComputedStyle(owner).overflowX)) return null;
  const ending = document.getAnimations().filter(({ effect }) => Number.isFinite(effect?.getComputedTiming().endTime));
  await Promise.race([
    Promise.allSettled(ending.map(({ finished }) => finished)),
    new Promise((end) => window.setTimeout(end, mostMs)),
  ]);
  if (excess() < 1) return null;

  const isLeftwards = getComputedStyle(body).direction === 'rtl';
  let [widest, most] = [body, 0];
  const elements = [body];
  for (const element of elements) {
    const { overflowX, position } = getComputedStyle(element);
    if (position === 'fixed') continue;
    const spills = overflowX === 'visible' || element === owner;
    if (spills) elements.push(...element.children);
    const box = element.getBoundingClientRect();
    // A long word spills out of a box that fits.
    const hasOnlyText = spills && [...element.children].length === 0;
    const width = Math.max(box.width, hasOnlyText ? element.scrollWidth : 0);
    const crosses = isLeftwards
      ? box.right - width + window.scrollX < -0.5
      : box.left + width + window.scrollX > scroller.clientWidth + 0.5;
    const isItsCause = width === most && element.matches('button, input, select, textarea, img, canvas, video, table');
    if (crosses && (width > most || isItsCause)) [widest, most] = [element, width];
  }
  const mark = widest.id
    ? `#${widest.id}`
    : [...widest.classList]
        .slice(0, 2)
        .map((name) => `.${name}`)
        .join('');
  const text = widest.getAttribute('aria-label') ?? widest.textContent ?? '';
  return { px: excess(), selector: widest.localName + mark, text };
}

/** What each field shows. */
export function valuesOf(fields: PageElement[]): string[] {
  return fields.map(({ selectedOptions, value }) =>
    selectedOptions ? [...selectedOptions].map(({ label }) => label).join(', ') : (value ?? ''),
  );
}

export const isStuckInHead = () => document.readyState === 'loading' && !document.body;

export const labelOf = (field: PageElement) => field.labels?.[0] ?? field;

/** Whether the `select` has that option. */
export function choose(list: PageElement, choice: string): boolean {
  const option = [...(list.options ?? [])].find(
    ({ label, value, disabled }) => !disabled && [label, value].includes(choice),
  );
  if (!option) return false;
  list.value = option.value;
  for (const type of ['input', 'change']) list.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}
