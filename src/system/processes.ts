import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** A pid alone is reused, above all after a reboot; with its start time it names one process. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessEntry extends ProcessId {
  parent: number;
  group: number;
  cpuMs: number;
}

const LINUX = process.platform === 'linux';
const MS_PER_TICK = 10;
const PS_COLUMNS = ['-o', 'pid=,ppid=,pgid=,state=,time=,lstart='];

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

const BOOT = LINUX ? readProc('sys/kernel/random/boot_id').trim() : '';

function fromProc(pid: number): ProcessEntry[] {
  const stat = readProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return [];
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  const started = `${BOOT}:${fields[19]}`;
  return [{ pid, parent: Number(fields[1]), group: Number(fields[2]), cpuMs: ticks * MS_PER_TICK, started }];
}

function ps(...args: string[]): string[] {
  try {
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('/bin/ps', args, { encoding: 'utf8', env, maxBuffer: 2 ** 28 }).split('\n');
  } catch {
    return [];
  }
}

function fromPs(line: string): ProcessEntry[] {
  const [pid, parent, group, state, time, ...start] = line.trim().split(/\s+/);
  if (!time || state?.startsWith('Z')) return [];
  const cpuMs = time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) * 1000;
  return [{ pid: Number(pid), parent: Number(parent), group: Number(group), cpuMs, started: start.join(' ') }];
}

/** Every living process. Zombies are dead. `ignored` only saves time, and loses the pids that have gone. */
export function listProcesses(ignored = new Set<number>()): ProcessEntry[] {
  if (!LINUX) return ps('-ax', ...PS_COLUMNS).flatMap(fromPs);
  const pids = new Set(readdirSync('/proc').map(Number).filter(Number.isInteger));
  for (const pid of ignored) if (!pids.has(pid)) ignored.delete(pid);
  return [...pids].filter((pid) => !ignored.has(pid)).flatMap(fromProc);
}

export function identify(pid: number): ProcessId | null {
  const [entry] = LINUX ? fromProc(pid) : ps('-p', String(pid), ...PS_COLUMNS).flatMap(fromPs);
  return entry ? { pid, started: entry.started } : null;
}

export function isAlive(id: ProcessId): boolean {
  return identify(id.pid)?.started === id.started;
}

/** Those of `entries` that were started with `NAME=value` in their environment. */
export function withVariable(entries: ProcessEntry[], assignment: string): ProcessEntry[] {
  if (LINUX) return entries.filter(({ pid }) => readProc(`${pid}/environ`).includes(assignment));
  const lines = ps('-axEww', '-o', 'pid=,command=').filter((line) => line.includes(assignment));
  const pids = new Set(lines.map((line) => Number.parseInt(line, 10)));
  return entries.filter(({ pid }) => pids.has(pid));
}

/** Those of `entries` whose hard limit on file locks is `limit`. Linux only. */
export function withLockLimit(entries: ProcessEntry[], limit: number): ProcessEntry[] {
  const line = new RegExp(`^Max file locks +\\S+ +${limit} `, 'm');
  return entries.filter(({ pid }) => line.test(readProc(`${pid}/limits`)));
}

function send(id: ProcessId, target: number, name: NodeJS.Signals): void {
  try {
    if (isAlive(id)) process.kill(target, name);
  } catch {
    // It ended in between, which is what was wanted.
  }
}

/** Signals the process if it is still the one that `id` names. */
export function signal(id: ProcessId, name: NodeJS.Signals): void {
  send(id, id.pid, name);
}

/** The same for the whole group that it leads. */
export function signalGroup(leader: ProcessId, name: NodeJS.Signals): void {
  send(leader, -leader.pid, name);
}
