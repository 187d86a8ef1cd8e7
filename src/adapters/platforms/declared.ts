import { baidu, icode } from './baidu/declaration.js';
import type { Declaration, PlatformFlag } from './common/declaration.js';
import { gitea } from './gitea/declaration.js';
import { github } from './github/declaration.js';
import { gitlab } from './gitlab/declaration.js';
import { codeup } from './yunxiao/declaration.js';

/** The first that claims a project's remote has it. */
const DECLARED = [baidu, icode, codeup, github, gitlab, gitea] as const;

type FlagNames<D> = D extends { flags: infer Flags } ? keyof Flags : never;
export type PlatformFlags = Partial<Record<FlagNames<(typeof DECLARED)[number]>, string>>;

export const PLATFORMS: readonly Declaration[] = DECLARED;
export const SOURCE_NAMES = ['local', ...PLATFORMS.map(({ name }) => name)] as const;
export const PLATFORM_FLAGS: [string, PlatformFlag][] = PLATFORMS.flatMap(({ flags }) => Object.entries(flags));
