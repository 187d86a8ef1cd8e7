import { sandbox } from '../../support/sandbox.js';

export const gates = { test: 'node --test' };

/** A run in which the implementer writes these files and the reviewer gives this answer. */
export const given = (write, review, { config, ...more } = {}) =>
  sandbox({
    script: { implement: { write }, review, ...more.script },
    config: { gates, ...config },
    files: more.files,
    issue: more.issue,
  });
