import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';

test.concurrent.for([
  [3, { status: 'completed', agentCalls: 2 }],
  [4, { status: 'failed', agentCalls: 1 }],
])(
  'a step whose git fails %i times is taken four times at most, with one paid call',
  async ([faults, end], { expect }) => {
    const box = sandbox();
    const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    const shim = `#!/bin/sh
seen=$(wc -l < "${box.folder}/faults")
case "$*" in *commit-tree*) [ $seen -lt ${faults} ] && echo >> "${box.folder}/faults" && echo odd >&2 && exit 128;; esac
exec "${git}" "$@"`;
    box.write({ '../bin/git': shim, '../faults': '' });
    chmodSync(`${box.folder}/bin/git`, 0o755);
    box.env.PATH = `${box.folder}/bin:${box.env.PATH}`;
    expect(await box.start()).toMatchObject(end);
    expect([box.read('../faults').length, box.turns().filter((turn) => turn === 'a implement')]).toEqual([
      faults,
      ['a implement'],
    ]);
  },
);
