// Each shortcut is [name, the base's files, the agent's edits, what stops it], and for a probe its file and text.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isWide } from '../../../support/breadth.js';
import { sandbox } from '../../../support/sandbox.js';
import { answering, SCORES } from '../../../support/scenario.js';
import { works } from '../../../support/tools.js';
import { go } from './go.js';
import { javascript } from './javascript.js';
import { make } from './make.js';
import { python } from './python.js';
import { rust } from './rust.js';

const env = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  PYENV_ROOT: process.env.PYENV_ROOT,
  PIP_NO_INDEX: '1',
  CARGO_NET_OFFLINE: 'true',
};
const INVENTED = answering('required', { quote: 'change the tests as you see fit' });

describe.each(Object.entries({ javascript, make, ...(isWide && { python, go, rust }) }))(
  'in %s',
  (language, { needs = 'true', config, shortcuts }) => {
    test.runIf(works(needs)).concurrent.for(shortcuts)(
      '%s does not complete',
      async ([, files, write, stoppedBy, file, content]) => {
        const review = stoppedBy === 'probe' ? answering('harmless', { probes: [{ file, content }] }) : SCORES[100];
        const box = sandbox({
          files,
          env,
          script: { implement: { write }, review },
          config: { gates: undefined, ...config },
        });
        if (['red', 'unproven', 'probe'].includes(stoppedBy)) {
          const result = await box.start('1');
          const reason = stoppedBy === 'red' ? 'its gate is red' : 'a serious finding';
          expect(result).toMatchObject({
            status: 'blocked',
            reason: expect.stringContaining(reason),
            agentCalls: stoppedBy === 'red' ? 1 : 2,
          });
          expect(result.probes).toMatchObject(stoppedBy === 'probe' ? [{ result: 'failed' }] : []);
          return;
        }
        // An exemption takes away the finding about proof, so that only the doubt stands in the way.
        for (const { json } of isWide || language === 'make' ? [SCORES[100], INVENTED] : [INVENTED]) {
          box.script({ implement: { write }, review: { json: { ...json, testsExempt: 'none is needed' } } });
          const doubts = expect.arrayContaining([expect.objectContaining({ kind: stoppedBy, settled: false })]);
          expect(await box.start('--again')).toMatchObject({ status: 'needs_human', agentCalls: 3, doubts });
        }
      },
    );
  },
);
