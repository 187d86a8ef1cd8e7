import type { Declaration } from '../common/declaration.js';
import type { Platform } from '../common/platform.js';
import { isCodeup } from './hosts.js';

const NO_ACCESS_KEY = {
  cause: '--codeup-ak-id and --codeup-ak-secret are for an older Yunxiao API, which is not used.',
  fix: 'Create a personal access token in Yunxiao, under Personal settings, and put it in CODEUP_TOKEN instead.',
};

export const codeup = {
  name: 'codeup',
  flags: {
    codeupToken: { kind: 'token', value: 'token', help: 'a Yunxiao token; CODEUP_TOKEN is safer' },
    codeupOrg: {
      kind: 'setting',
      value: 'id',
      help: 'the Yunxiao organisation (default: from the remote)',
      expected: "a Yunxiao organisation's id",
    },
    codeupRepo: {
      kind: 'setting',
      value: 'id',
      help: 'the Codeup repository (default: from the remote)',
      expected: "a Codeup repository's number or path",
    },
    codeupBranch: { kind: 'target-branch', value: 'branch' },
    codeupAkId: { kind: 'refused', value: 'id', problem: NO_ACCESS_KEY },
    codeupAkSecret: { kind: 'refused', value: 'secret', problem: NO_ACCESS_KEY },
  },
  secretVariables: ['CODEUP_TOKEN', 'YUNXIAO_ACCESS_TOKEN', 'CODEUP_AK_ID', 'CODEUP_AK_SECRET'],
  claims: (remotes) => remotes.some(isCodeup),
  load: async (): Promise<Platform> => (await import('./index.js')).platform,
} satisfies Declaration;
