import { appendFileSync, closeSync, fstatSync, openSync, readSync, truncateSync, writeFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { codeOf } from '../../domain/text/problems.js';
import { LONGEST_FORM, type Redact } from '../../domain/text/secrets.js';
import type { Room } from './room.js';

/** A runaway command must not fill the disk: past this, only the end of its output is kept. */
const KEPT_HEAD = 64 * 2 ** 20;
const KEPT_TAIL = 4 * 2 ** 20;
const LONGEST_LINE = 2 ** 20;
/** Held back from an overlong line, so that a secret is never split between two writes. */
const OVERLAP = 2 * LONGEST_FORM;

export interface LogFile {
  /** Writes the stream in whole, redacted lines, and resolves when it has closed. */
  record(stream: Readable, onText: (text: string) => void): Promise<void>;
  write(text: string): void;
  close(): Promise<void>;
}

export function createLog(path: string, redact: Redact, room: Room): LogFile {
  writeFileSync(path, '', { mode: 0o600 });
  const tail: string[] = [];
  let [written, held, dropped] = [0, 0, 0];

  function append(text: string) {
    try {
      appendFileSync(path, text);
    } catch (error) {
      // The part that fitted would otherwise be there twice.
      truncateSync(path, written);
      throw error;
    }
    written += Buffer.byteLength(text);
  }

  function write(text: string) {
    if (tail.length === 0 && written < KEPT_HEAD && room.attempt(() => append(text))) return;
    tail.push(text);
    held += text.length;
    while (held > KEPT_TAIL && tail.length > 1) {
      const size = tail.shift()?.length ?? 0;
      held -= size;
      dropped += size;
    }
  }

  return {
    write,
    record(stream, onText) {
      let pending = '';
      stream.setEncoding('utf8').on('data', (chunk: string) => {
        const cut = chunk.lastIndexOf('\n') + 1;
        let ready = cut > 0 ? redact(pending + chunk.slice(0, cut)) : '';
        pending = cut > 0 ? chunk.slice(cut) : pending + chunk;
        if (pending.length > LONGEST_LINE) {
          const hidden = redact(pending);
          [ready, pending] = [ready + hidden.slice(0, -OVERLAP), hidden.slice(-OVERLAP)];
        }
        if (ready) write(ready);
        onText(ready);
      });
      return new Promise((resolve) => stream.once('close', () => resolve(write(redact(pending)))));
    },
    async close() {
      const rest = (dropped ? `\n[${dropped} characters left out]\n` : '') + tail.join('');
      if (rest) await room.insist(() => append(rest));
    },
  };
}

/** A log whole, or its two ends where it is longer than `bytes`. A missing log is empty. */
export function readLog(path: string, bytes: number): string {
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  }
  const read = (position: number, length: number) => {
    const buffer = Buffer.alloc(length);
    return buffer.toString('utf8', 0, readSync(file, buffer, 0, length, position));
  };
  try {
    const { size } = fstatSync(file);
    const half = Math.floor(bytes / 2);
    return size <= bytes ? read(0, size) : `${read(0, half)}\n[…]\n${read(size - half, half)}`;
  } finally {
    closeSync(file);
  }
}
