// Linux. A job gets its own user and mount namespaces. The first keeps it out of every other process's memory,
// environment and /proc/<pid>/root. Process ids and the network stay the machine's, so that jobs are followed and ended
// as without a sandbox, and local services stay in reach.
import { readFileSync } from 'node:fs';
import type { Environment } from '../../system/environment.js';
import { STATUS_FD, WRAPPER_VARIABLE, type Wrapped } from '../jobs/job.js';
import { ancestorsOf, type Layout, type Rule, statOf } from './rules.js';

/** What root needs to treat its own files as usual, and to start a sandbox inside this one. None can undo a mount. */
const ROOTS_RIGHTS = { CAP_CHOWN: 0, CAP_DAC_OVERRIDE: 1, CAP_FOWNER: 3, CAP_SETFCAP: 31 };
/** In a user namespace root's files seem to be nobody's, and ssh refuses to run if it includes one. */
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';
/** These would load a checkout's code into bwrap itself, which is not confined. */
const FOR_THE_LOADER = /^(LD_\w+|GCONV_PATH)$/;

/** A new namespace could give more than this process has. */
function rightsToKeep(): string[] {
  const [, mask = '0'] = /^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8')) ?? [];
  return Object.entries(ROOTS_RIGHTS).flatMap(([name, bit]) => ((BigInt(`0x${mask}`) >> BigInt(bit)) & 1n ? name : []));
}

function mount({ path, access }: Rule): string[] {
  if (access !== 'none') return [access === 'write' ? '--dev-bind' : '--ro-bind', path, path];
  // A device on such a mount cannot be opened.
  return statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

function mounts({ base, rules: all, pinned, links }: Layout, isRoot: boolean): string[] {
  // bwrap would make a missing path, and the user would find it there.
  const rules = all.filter(({ path }) => statOf(path));
  const hidden = rules.filter(({ path, access }) => access === 'none' && statOf(path)?.isDirectory());
  const held = new Set(rules.flatMap(({ path }) => ancestorsOf(path)));
  return [
    ...mount({ path: '/', access: base }),
    // A mount point cannot be renamed, even once another mount covers it. So only the outermost splits the file system.
    ...pinned.filter((path) => held.has(path)).flatMap((path) => mount({ path, access: base })),
    // A browser or an agent that starts a sandbox of its own writes there.
    ...(base === 'read' ? ['--bind', '/proc', '/proc'] : []),
    ...rules.flatMap(mount),
    ...(!isRoot && statOf(SSH_INCLUDES) ? ['--tmpfs', SSH_INCLUDES] : []),
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...hidden.flatMap(({ path }) => ['--remount-ro', path]),
  ];
}

export function bubblewrap(program: string, layout: Layout, cwd: string, env: Environment): Wrapped {
  const isRoot = process.geteuid?.() === 0;
  const variables = Object.entries(env);
  const argv = [
    ...[program, '--unshare-user', '--cap-drop', 'ALL'],
    ...(isRoot ? rightsToKeep().flatMap((right) => ['--cap-add', right]) : []),
    ...mounts(layout, isRoot),
    ...variables.filter(([name]) => FOR_THE_LOADER.test(name)).flatMap((variable) => ['--setenv', ...variable]),
    ...['--unsetenv', WRAPPER_VARIABLE, '--json-status-fd', String(STATUS_FD), '--chdir', cwd, '--'],
  ];
  const outer = Object.fromEntries(variables.filter(([name]) => !FOR_THE_LOADER.test(name)));
  return { wrapper: { argv, staysAsParent: true }, env: { ...outer, [WRAPPER_VARIABLE]: '1' } };
}
