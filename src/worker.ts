import { createActivities } from './activities/index.js';
import { answering } from './activities/run/messages.js';
import { sweep } from './activities/sweep.js';
import { carryOver } from './runs/carry-over.js';
import { carryStandings } from './runs/carry-over-standings.js';
import { adoptWorktrees } from './runs/carry-over-worktrees.js';
import { noteSealing } from './runs/format-1/unsealed.js';
import { serve } from './service/serve.js';
import type { Environment } from './system/environment.js';
import { openHome } from './system/home.js';

export function runWorker(env: Environment, { foreground }: { foreground: boolean }): Promise<void> {
  const home = openHome(env);
  return serve({ home, env, foreground }, (client) => {
    noteSealing(home);
    return {
      activities: answering(home, createActivities({ home, client, workerEnv: foreground ? env : undefined })),
      carryOver: () =>
        adoptWorktrees(home)
          .finally(() => carryOver(home, client))
          .finally(() => carryStandings(home, client, env)),
      sweep: () => adoptWorktrees(home).finally(() => sweep({ home, client })),
    };
  });
}
