import { describe } from 'vitest';
import { connected } from '../github/connected.js';
import { forgeContract, runsFor } from './forge.js';
import { trackerContract } from './tracker.js';

describe('the tracker contract', () =>
  trackerContract(async ({ id, title, body }, context) => {
    const { hub, tracker } = await connected(context);
    hub.issues.length = 0;
    hub.issue(Number(id), { title, body });
    return { tracker, reports: () => hub.commentsOn(Number(id)).map((comment) => comment.body) };
  }));

describe('the forge contract', () =>
  forgeContract(async (context) => {
    const { hub, box, forge } = await connected(context);
    return {
      forge,
      box,
      repository: hub.repository,
      changes: () => hub.pulls,
      setCi: (state) => Object.assign(hub, { ci: () => runsFor(state) }),
      closeChange: () => Object.assign(hub.pulls[0], { state: 'closed' }),
    };
  }));
