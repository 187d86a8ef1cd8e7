import { seatEnv } from '../../config/seat-env.js';
import { secretsIn } from '../../config/secret-variables.js';
import type { RunRequest } from '../../domain/run/request.js';
import { copiedSecrets } from '../../project/copies.js';
import type { RunFolder } from '../../runs/folder.js';
import { userDirOf } from '../../runs/project.js';
import type { Environment } from '../../system/environment.js';
import type { Home } from '../../system/home.js';

/** Every secret that a run knows. */
export function secretsOfRun(home: Home, request: RunRequest, folder: RunFolder, env: Environment): string[] {
  return [
    home.key,
    ...secretsIn(env),
    ...request.settings.agents.flatMap((seat) => secretsIn(seatEnv(seat, env).values)),
    // The user's files may have changed since the agents' checkout got its copies.
    ...[userDirOf(request), folder.work].flatMap((dir) => copiedSecrets(dir, request.settings.copy)),
  ];
}
