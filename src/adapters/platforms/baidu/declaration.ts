import type { Declaration } from '../common/declaration.js';
import type { Platform } from '../common/platform.js';
import { isICode } from './hosts.js';

export const baidu = {
  name: 'baidu',
  flags: {
    space: { kind: 'setting', value: 'code', help: 'the iCafe space', expected: "an iCafe space's prefix code" },
  },
  // Its two programs keep their own login.
  secretVariables: [],
  claims: (remotes) => remotes.some(isICode),
  load: async (): Promise<Platform> => (await import('./index.js')).platform,
} satisfies Declaration;

/** iCode, for issues in local files. */
export const icode = {
  name: 'icode',
  flags: {},
  secretVariables: [],
  claims: () => false,
  load: async (): Promise<Platform> => (await import('./index.js')).icodeAlone,
} satisfies Declaration;
