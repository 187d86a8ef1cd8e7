import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { messageOf, UserError } from '../domain/text/problems.js';
import { digest } from './digest.js';
import type { Environment } from './environment.js';
import { createOnce } from './files.js';
import { cacheDir } from './home.js';

/** Node's own authorities and those of `NODE_EXTRA_CA_CERTS`, as PEM. Null where that is not set. */
export function trustedCertificates({ NODE_EXTRA_CA_CERTS: file }: Environment): string | null {
  if (!file) return null;
  try {
    return [...rootCertificates, readFileSync(file, 'utf8')].join('\n');
  } catch (error) {
    const cause = `NODE_EXTRA_CA_CERTS names a file that cannot be read (${messageOf(error)}).`;
    throw new UserError({ cause, fix: 'Give the full path of a PEM file, or unset it.' });
  }
}

/** The same as a file, for git. */
export function certificateFile(env: Environment): string | null {
  const certificates = trustedCertificates(env);
  if (!certificates) return null;
  const path = join(cacheDir(env), `certificates-${digest(certificates)}.pem`);
  mkdirSync(cacheDir(env), { recursive: true });
  createOnce(path, certificates);
  return path;
}
