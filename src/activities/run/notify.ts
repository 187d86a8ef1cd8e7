import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeStatus, isOpen, type News } from '../../domain/run/result.js';
import { redactText } from '../../domain/text/control-data.js';
import { messageOf } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import type { Environment } from '../../system/environment.js';
import { fetchWith } from '../../system/web.js';
import type { RunContext } from './context.js';

const ATTEMPTS = 3;
const TIMEOUT_MS = 10_000;

async function post(env: Environment, url: string, id: string, body: string): Promise<void> {
  const headers = { 'content-type': 'application/json', 'idempotency-key': id };
  const response = await fetchWith(env, url, {
    method: 'POST',
    headers,
    body,
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}

/**
 * Tells the webhook that a run has ended, or on the named occasion that it needs a person. Returns what went wrong,
 * since a webhook never fails a run. A batch speaks for its children's ends, but a watch has no end to do so at.
 */
export async function notify(context: RunContext, occasion: string, news: News): Promise<string | null> {
  const { env, folder, request, redact } = context;
  const url = env.AUTORESEARCH_WEBHOOK;
  const sent = join(folder.dir, `told-${occasion}`);
  const hasEnded = !isOpen(news.status);
  if (!url || existsSync(sent) || (hasEnded && request.batch && !request.batch.isWatch)) return null;
  const event = hasEnded && news.status !== 'needs_human' ? 'ended' : 'needs_human';
  // In a chat, these two signs would make a link or a mention of an issue's words.
  const text = `${request.title} (${news.run}): ${oneLine(describeStatus(news), 400)}`.replace(/[<@]/g, '$&\u200b');
  const id = `${request.key}/${occasion}`;
  for (let attempt = 1; ; attempt++) {
    const failure = await post(env, url, id, JSON.stringify(redactText({ id, event, text, ...news }, redact))).then(
      () => null,
      messageOf,
    );
    if (failure === null) writeFileSync(sent, '');
    if (failure === null || attempt === ATTEMPTS) return failure && `The webhook was not told: ${failure}`;
    await sleep(attempt * 500);
  }
}
