import { oneLine, slug } from '../../domain/text/text.js';
import type { Flow } from '../../domain/ui/flow.js';
import { type Rendering, type Seen, titleOf, type UiCheck } from '../../domain/ui/look.js';
import { TEST_PAGE } from '../../domain/ui/settings.js';
import { LONGEST_STEP_MS, learnCookies, playFlow, stopAt, wider } from './flow.js';
import { isStuckInHead } from './in-page.js';
import type { SavedState } from './saved-state.js';
import { controlsOf, overflowOf, takePicture } from './sight.js';
import { runTestPage } from './test-page.js';
import { ask, forReport, go, nameOf, openTab, type Screen, type Session, switchTo, type Visit } from './visit.js';

const MOST_ERRORS = 20;
const MOST_LOGGED = 5;
const MOST_REFUSED = 20;
const MOST_CONTROLS = 100;
const REPLAY_STEP_MS = 3000;

const added = (known: string[], more: Iterable<string>, most: number) =>
  [...new Set([...known, ...more])].slice(0, most);
const startsSignedOut = ({ steps: [first] }: Flow) => first !== undefined && 'signedOut' in first;

/** Opens each page, the test page and each flow in tabs of their own, and gathers what they show. */
export class Inspection {
  readonly #seen: Seen = { kind: 'seen', checks: [], failingTests: null, logged: [], refused: [] };
  readonly #session: Session;
  readonly #screens: [Screen, ...Screen[]];
  readonly #signIn: () => Promise<SavedState | undefined>;
  #state: SavedState | undefined;

  constructor(session: Session, screens: [Screen, ...Screen[]], signIn: () => Promise<SavedState | undefined>) {
    this.#session = session;
    this.#screens = screens;
    this.#signIn = signIn;
  }

  async run(): Promise<Seen> {
    const { pages, hasTestPage, flows } = this.#session.tour;
    this.#state = await this.#signIn();
    for (const path of pages) await this.#openPage(this.#begin('page', path));
    if (hasTestPage) await this.#runTests(this.#begin('tests', TEST_PAGE));
    const played = flows.map((flow) => ({ flow, check: this.#begin('flow', flow.name) }));
    for (const { check, flow } of played) await this.#play(check, flow);
    // Replays come last, because a flow may change what the server holds. A flow with an uncaught error is replayed
    // too, since the base may have the same error. So is what a flow did before it stopped: on the base, that shows
    // the old faults of the pages on its way.
    for (const { check, flow } of played) {
      const steps = check.stop ? flow.steps.slice(0, Math.max(0, check.stop.step - 1)) : flow.steps;
      if (steps.length > 0) await this.#replay(check, { ...flow, steps });
    }
    return this.#seen;
  }

  #begin(kind: UiCheck['kind'], name: string): UiCheck {
    const check = { kind, name, stop: null, errors: [], views: [], controls: [] };
    this.#seen.checks.push(check);
    return check;
  }

  async #inTab(screen: Screen, isSignedOut: boolean, work: (visit: Visit) => Promise<void>): Promise<void> {
    if (!isSignedOut) this.#state ??= await this.#signIn();
    const visit = await openTab(this.#session, screen, isSignedOut ? undefined : this.#state);
    const context = visit.page.context();
    const atFirst = await context.cookies();
    await work(visit);
    // A flow that signs out may have ended the session on the server too.
    const left = new Set((await context.cookies()).flatMap(({ name, value }) => (value ? name : [])));
    if (atFirst.some(({ name, value }) => value && !left.has(name))) this.#state = undefined;
    this.#seen.refused = added(
      this.#seen.refused,
      [...visit.refused].map((host) => forReport(visit, host, 200)),
      MOST_REFUSED,
    );
    await context.close();
  }

  #noteErrors(check: UiCheck, visit: Visit): void {
    const logged = [...visit.logged].map((line) => oneLine(`${titleOf(check)}: ${forReport(visit, line, 300)}`, 300));
    check.errors = added(
      check.errors,
      [...visit.errors].map((error) => forReport(visit, error, 800)),
      MOST_ERRORS,
    );
    this.#seen.logged = added(this.#seen.logged, logged, MOST_LOGGED);
  }

  async #view(check: UiCheck, visit: Visit): Promise<Rendering> {
    const viewport = nameOf(visit.screen);
    const file = [this.#seen.checks.indexOf(check) + 1, slug(titleOf(check)), slug(viewport)].join('-');
    const path = `${visit.tour.picturePrefix}-${file}.png`;
    await learnCookies(visit);
    // Chromium draws nothing until the scripts in the head have come, and a screenshot would wait for that.
    if (await ask(visit, (page) => page.evaluate(isStuckInHead))) return { viewport, picture: null, overflow: null };
    const overflow = await overflowOf(visit);
    const failure = await takePicture(visit, path, overflow?.px ?? 0);
    if (failure && !visit.hangs) visit.errors.add(`No screenshot could be taken: ${failure}`);
    return { viewport, picture: failure ? null : path, overflow };
  }

  async #openPage(check: UiCheck): Promise<void> {
    for (const screen of this.#screens) {
      await this.#inTab(screen, false, async (visit) => {
        const stop = await go(visit, check.name).then(
          () => null,
          (error) => stopAt(visit, 0, '', error),
        );
        check.stop ??= stop;
        check.views.push(await this.#view(check, visit));
        check.controls = added(check.controls, await controlsOf(visit), MOST_CONTROLS);
        this.#noteErrors(check, visit);
      });
      // It would keep each of the others waiting just as long.
      if (check.stop) return;
    }
  }

  #runTests(check: UiCheck): Promise<void> {
    return this.#inTab(this.#screens[0], false, async (visit) => {
      try {
        this.#seen.failingTests = await runTestPage(visit);
      } catch (error) {
        check.stop = await stopAt(visit, 0, '', error);
      }
      check.views.push({ ...(await this.#view(check, visit)), overflow: null });
      this.#noteErrors(check, visit);
    });
  }

  /**
   * Plays the flow on the first screen, which decides whether it passes. Its last page is then resized to each other
   * screen. That picture stays if the replay on that screen stops early.
   */
  async #play(check: UiCheck, flow: Flow): Promise<void> {
    if (flow.problem) {
      check.stop = { step: 0, why: flow.problem };
      return;
    }
    await this.#inTab(this.#screens[0], startsSignedOut(flow), async (visit) => {
      const timeout = Math.min(visit.tour.waitMs, LONGEST_STEP_MS);
      const { stop, controls, overflows } = await playFlow(visit, flow.steps, timeout);
      const end = await this.#view(check, visit);
      check.stop = stop;
      check.controls = [...controls];
      check.controlsAtEnd = added([], await controlsOf(visit), MOST_CONTROLS);
      this.#noteErrors(check, visit);
      for (const screen of this.#screens) {
        if (nameOf(screen) !== end.viewport) await switchTo(visit, screen);
        check.views.push(nameOf(screen) === end.viewport ? end : await this.#view(check, visit));
      }
      // `viewport` steps may name sizes of their own.
      for (const viewport of new Set([...overflows.keys(), end.viewport])) {
        const isNew = !check.views.some((view) => view.viewport === viewport);
        if (isNew) check.views.push(viewport === end.viewport ? end : { viewport, picture: null, overflow: null });
      }
      for (const view of check.views) view.overflow = wider(view.overflow, overflows.get(view.viewport));
    });
  }

  /** A step that cannot be played on another screen is no failure, as a phone has other menus. An uncaught error is one. */
  async #replay(check: UiCheck, flow: Flow): Promise<void> {
    const steps = flow.steps.filter((step) => !('viewport' in step));
    for (const [index, screen] of this.#screens.entries()) {
      const resized = check.views[index];
      if (index === 0 || !resized) continue;
      await this.#inTab(screen, startsSignedOut(flow), async (visit) => {
        const { stop, overflows } = await playFlow(visit, steps, Math.min(visit.tour.waitMs, REPLAY_STEP_MS));
        // What the flow itself did on this screen is not replaced.
        const isOwn = steps.length < flow.steps.length;
        const end = stop || (isOwn && !screen.isDark) ? resized : await this.#view(check, visit);
        const overflow = wider(end.overflow, overflows.get(end.viewport));
        check.views[index] = { ...end, overflow, ...(stop && !isOwn && { isResized: true }) };
        this.#noteErrors(check, visit);
      });
    }
  }
}
