// The login of the app under test.
import { join } from 'node:path';
import { readSavedState, secretsInState } from '../../adapters/browser/saved-state.js';
import type { RunRequest } from '../../domain/run/request.js';
import { foldersOf } from '../../domain/run/settings.js';
import { looksRandom, secretParts } from '../../domain/secrets/values.js';
import { loginVariables, type UiSettings } from '../../domain/ui/settings.js';
import { userDirOf } from '../../runs/project.js';
import type { Environment } from '../../system/environment.js';

/** A storage state is read where the user keeps it, so no copy of it lies in the run's folder. */
export function loginOf(request: RunRequest): UiSettings['login'] {
  const { login } = request.settings.ui;
  return typeof login === 'string' ? join(userDirOf(request, foldersOf(request.settings).config), login) : login;
}

/** A storage state also holds the app's ordinary data, which a change may well repeat. */
export function secretsOfLogin(request: RunRequest, env: Environment): string[] {
  const login = loginOf(request);
  if (typeof login !== 'string') return loginVariables(login).flatMap((name) => secretParts(env[name] ?? ''));
  const state = readSavedState(login);
  if (typeof state === 'string') return [];
  const cookies = secretsInState({ cookies: state.cookies.filter(({ httpOnly }) => httpOnly), origins: [] });
  return [...cookies, ...secretsInState(state).filter(looksRandom)].flatMap(secretParts);
}
