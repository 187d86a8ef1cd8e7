// Forking the worker costs several times what a git command does, so small shells are kept to fork instead.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Socket } from 'node:net';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import type { Environment } from './environment.js';

export interface Script {
  dir: string;
  env: Environment;
  /** Each is a program and its arguments. They stop at the first that fails. */
  commands: string[][];
  input?: string | Buffer;
  timeoutMs: number;
}

export interface Ran {
  /** Null where it was killed, ran out of time or printed too much. */
  code: number | null;
  stdout: Buffer;
  stderr: Buffer;
}

/** The code for a folder or a program that is not there. */
export const NOT_FOUND = 127;
const IDLE_MS = 60_000;
const MOST_BYTES = 2 ** 28;

function quoted(text: string): string {
  if (text.includes('\0')) throw new Error('An argument or a variable holds a NUL.');
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** `export` and `printf` are built in, so no secret shows among a process's arguments. */
function textOf({ dir, env, commands, input = '' }: Script, end: string): string {
  const variables = Object.entries(env).filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && value !== undefined);
  const exports = variables.map(([name, value]) => `command export ${name}=${quoted(value)};`).join(' ');
  const calls = commands.map(
    (words, at) => `${at === commands.length - 1 ? 'exec ' : ''}${words.map(quoted).join(' ')}`,
  );
  const body = `(cd ${quoted(resolve(dir))} || exit ${NOT_FOUND}; { ${exports} :; } 2>/dev/null; ${calls.join(' && ')})`;
  const escaped = Buffer.from(input)
    .toString('latin1')
    .replace(/[\\\0\x80-\xff]/g, (byte) => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  const fed = escaped ? `printf %b ${quoted(escaped)} 2>/dev/null | ${body}` : `${body} </dev/null`;
  return `${fed}; printf '%03d${end}' $?; printf ${end} >&2\n`;
}

/** All that comes before `end`, or before the stream closes. A process left behind may print more right after `end`. */
function readUntil(stream: Readable, end: string, onFlood: () => void): Promise<{ bytes: Buffer; isWhole: boolean }> {
  return new Promise((done) => {
    const chunks: Buffer[] = [];
    let [size, tail] = [0, Buffer.alloc(0)];
    const finish = (length: number, isWhole: boolean) => {
      stream.off('data', take).off('close', cutShort);
      done({ bytes: Buffer.concat(chunks, length), isWhole });
    };
    const cutShort = () => finish(size, false);
    const take = (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      tail = Buffer.concat([tail.subarray(-end.length), chunk]);
      const at = tail.indexOf(end);
      if (at >= 0) finish(size - tail.length + at, true);
      else if (size > MOST_BYTES) onFlood();
    };
    stream.on('data', take).on('close', cutShort);
  });
}

class Shell {
  private readonly child = spawn('/bin/sh', [], { cwd: '/', env: {}, detached: true });
  private timer: NodeJS.Timeout | undefined;

  constructor() {
    // Either failure shows as output that was cut short.
    this.child.on('error', () => {}).stdin.on('error', () => {});
    this.child.on('exit', () => this.leave());
    // An idle shell says nothing. Output then is a stray process's, and a closed stream would never end a later read.
    const leaveIfIdle = () => idle.has(this) && this.leave();
    for (const stream of [this.child.stdout, this.child.stderr])
      stream.on('data', leaveIfIdle).on('close', leaveIfIdle);
  }

  /** The shell ends with its input. */
  private leave(): void {
    idle.delete(this);
    for (const stream of this.child.stdio) stream?.destroy();
  }

  private rest(): void {
    this.timer = setTimeout(() => this.leave(), IDLE_MS).unref();
    idle.add(this);
  }

  private stop(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid);
    this.leave();
  }

  async run(text: string, end: string, timeoutMs: number): Promise<Ran> {
    const { child } = this;
    const stop = () => this.stop();
    idle.delete(this);
    clearTimeout(this.timer);
    // Only this timer keeps the program alive, so an idle shell never does.
    this.timer = setTimeout(stop, timeoutMs);
    for (const handle of [child, ...child.stdio.filter((stream) => stream instanceof Socket)]) handle.unref();
    child.stdin.write(text);
    const [out, errors] = await Promise.all([readUntil(child.stdout, end, stop), readUntil(child.stderr, end, stop)]);
    clearTimeout(this.timer);
    if (!out.isWhole || !errors.isWhole) return { code: null, stdout: out.bytes, stderr: errors.bytes };
    // A git that dies does not wait for its helpers, whose last words would pass for the next script's.
    if (errors.bytes.length > 0) this.leave();
    else this.rest();
    return { code: Number(out.bytes.subarray(-3)), stdout: out.bytes.subarray(0, -3), stderr: errors.bytes };
  }
}

const idle = new Set<Shell>();

export async function runScript(script: Script): Promise<Ran> {
  const end = randomUUID();
  const text = textOf(script, end);
  const [shell = new Shell()] = idle;
  return shell.run(text, end, script.timeoutMs);
}
