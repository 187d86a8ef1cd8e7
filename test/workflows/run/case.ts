import { test as base } from 'vitest';
import { ownerOf } from '../../support/owner.js';
import { sandbox } from '../../support/sandbox.js';

/** These tests mostly wait, so they run side by side. `given` makes a sandbox with its owner. */
export const test = base.extend({
  given: async ({ onTestFinished }, use) => {
    await use(async (options = {}, prepare = () => {}) => {
      const box = sandbox(options);
      prepare(box);
      const owner = await ownerOf(box);
      onTestFinished(async () => {
        for (const record of await owner.api.list(0)) await owner.api.abort(record);
        await owner.close();
      });
      return { box, ...owner };
    });
  },
}).concurrent;
