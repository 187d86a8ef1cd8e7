import type { Secrets } from './secrets.js';

const MOST_HELD = 1024 * 1024;

/** What the app prints, on its way to the job's log. The job knows nothing of the secrets that the login is given. */
export class Transcript {
  readonly #secrets: Secrets;
  #text = '';
  #isHeld = false;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  add(text: string): void {
    this.#text = (this.#text + text).slice(-MOST_HELD);
    if (!this.#isHeld) this.flush(this.#text.lastIndexOf('\n') + 1);
  }

  flush(length = this.#text.length): void {
    process.stdout.write(this.#secrets.hide(this.#text.slice(0, length)));
    this.#text = this.#text.slice(length);
  }

  /** A server may print a session's token before the browser has it. */
  async heldDuring<T>(work: () => Promise<T>): Promise<T> {
    this.#isHeld = true;
    return work().finally(() => {
      this.#isHeld = false;
      this.add('');
    });
  }
}
