import type { FlowStep } from '../../domain/ui/flow.js';
import type { Environment } from '../../system/environment.js';
import { LONGEST_STEP_MS, playFlow } from './flow.js';
import { type SavedState, secretsInState } from './saved-state.js';
import { forReport, openTab, type Screen, type Session } from './visit.js';

export class LoginFailed extends Error {}

/** Plays the login in a tab of which no picture is taken, and gives what the app has stored in the browser. */
export async function signIn(
  session: Session,
  screen: Screen,
  steps: FlowStep[],
  values: Environment,
): Promise<SavedState> {
  const visit = await openTab(session, screen);
  const context = visit.page.context();
  const { stop } = await playFlow(visit, steps, Math.min(session.tour.waitMs, LONGEST_STEP_MS), values);
  const state = visit.hangs ? { cookies: [], origins: [] } : await context.storageState({ indexedDB: true });
  session.secrets.add(secretsInState(state));
  await context.close();
  const threw = [...visit.errors].slice(0, 1).map((error) => `\n${forReport(session, error, 300)}`);
  if (stop) throw new LoginFailed(`ui.login failed. ${session.secrets.hide(stop.why)}${threw}`);
  if (state.cookies.length + state.origins.length > 0) return state;
  const cause = 'ui.login left no cookie, and nothing in localStorage or IndexedDB.';
  throw new LoginFailed(`${cause} End it with an \`expect\` that only a signed-in user sees.${threw}`);
}
