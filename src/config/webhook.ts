import type { Environment } from '../system/environment.js';
import { readConfig } from './config-file.js';

/** A webhook's address is a secret, so it travels with a run's environment and not with its settings. */
export function withWebhook(env: Environment, projectDir: string): Environment {
  const webhook = env.AUTORESEARCH_WEBHOOK || readConfig(projectDir).config.webhook;
  return webhook ? { ...env, AUTORESEARCH_WEBHOOK: webhook } : env;
}
