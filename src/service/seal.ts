import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { digest } from '../system/digest.js';
import { createOnce, readIfPresent } from '../system/files.js';
import { type Home, homeExists } from '../system/home.js';
import { jsonIn } from '../system/json.js';

const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
const KEY_ID = /^[\da-f]{16}$/;

const textOf = (bytes?: Uint8Array | null) => Buffer.from(bytes ?? []).toString();
const startsWith = (bytes: Payload['data'], text: string) => textOf(bytes?.slice(0, text.length)) === text;
const plain = (encoding: string, data?: Uint8Array | null): Payload => ({
  metadata: { encoding: Buffer.from(encoding) },
  data,
});
const asJson = (data: Uint8Array) => (data.length > 0 ? plain('json/plain', data) : plain('binary/null'));
const NULL = plain('json/plain', Buffer.from('null'));

/** A bare string is a title or a step's label: every message that holds data, or is acted on, is an object. */
function isLabel({ data }: Payload): boolean {
  return startsWith(data, '"') && typeof jsonIn(textOf(data)) === 'string';
}

/** The answer to the query by which the Web UI gets a run's present details. */
function isDetails({ data }: Payload): boolean {
  return startsWith(data, '{"definition":{"type":');
}

/**
 * Encrypts and authenticates all that goes to the server, but for what the Web UI shows. What comes back unsealed
 * reads as null: an error here would let any signal stall its run.
 */
export class Seal implements PayloadCodec {
  private readonly keys = new Map<string, Buffer>();
  private readonly key: Buffer;
  private readonly keyId: string;
  private readonly keysDir: string;
  private isKept = false;

  constructor(readonly home: Home) {
    this.key = createHmac('sha256', home.key).update('seals history').digest();
    this.keyId = digest(this.key.toString('hex'), 16);
    this.keys.set(this.keyId, this.key);
    this.keysDir = join(home.dir, 'keys');
  }

  static of(client: Client): Seal {
    const seal = client.options.loadedDataConverter.payloadCodecs[0];
    if (seal instanceof Seal) return seal;
    throw new Error("This client lacks the home's key.");
  }

  async encode(payloads: Payload[]): Promise<Payload[]> {
    return payloads.map((payload) => (isLabel(payload) || isDetails(payload) ? payload : this.close(payload)));
  }

  async decode(payloads: Payload[]): Promise<Payload[]> {
    return payloads.map(
      (payload) => this.open(payload) ?? (isLabel(payload) ? plain('json/plain', payload.data) : NULL),
    );
  }

  close({ data }: Payload): Payload {
    this.keepKey();
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    const body = [cipher.update(data ?? Buffer.alloc(0)), cipher.final()];
    const sealed = Buffer.concat([nonce, ...body, cipher.getAuthTag()]);
    // To a client without the key it reads as null. With an encoding of our own, that one could not even list runs.
    return { ...NULL, metadata: { ...NULL.metadata, sealed, key: Buffer.from(this.keyId) } };
  }

  /** Null unless it was sealed with one of the home's keys. */
  open({ metadata }: Payload): Payload | null {
    const [key, data] = [this.keyNamed(textOf(metadata?.key)), metadata?.sealed];
    if (!key || !data) return null;
    try {
      const decipher = createDecipheriv(CIPHER, key, data.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAuthTag(data.subarray(-TAG_BYTES));
      return asJson(Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]));
    } catch {
      return null;
    }
  }

  /** The home keeps each key that it has sealed with, so that a change of AUTORESEARCH_SECRET loses no run. */
  private keepKey(): void {
    if (this.isKept) return;
    // A home that has been deleted must not be made again.
    if (!homeExists(this.home)) return;
    mkdirSync(this.keysDir, { recursive: true, mode: 0o700 });
    createOnce(join(this.keysDir, this.keyId), this.key.toString('hex'));
    this.isKept = true;
  }

  private keyNamed(id: string): Buffer | undefined {
    const kept = !this.keys.has(id) && KEY_ID.test(id) && readIfPresent(join(this.keysDir, id));
    if (kept) this.keys.set(id, Buffer.from(kept, 'hex'));
    return this.keys.get(id);
  }
}
