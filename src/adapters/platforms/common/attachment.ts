import { exchange } from './http.js';
import type { Surroundings } from './platform.js';

/** A file by an address in an issue. Anyone may have typed that, so only the forge's own hosts are asked. */
export async function attachmentAt(
  surroundings: Surroundings,
  address: string,
  forge: { page: string; authorization: string; publicHosts?: RegExp },
): Promise<Buffer | null> {
  const url = URL.canParse(address, forge.page) ? new URL(address, forge.page) : null;
  const isOwn = url?.origin === new URL(forge.page).origin;
  if (!url || !(isOwn || (url.protocol === 'https:' && forge.publicHosts?.test(url.host)))) return null;
  const headers: Record<string, string> = isOwn ? { authorization: forge.authorization } : {};
  const { status, body } = await exchange(surroundings, url, { headers, keep: 'head' });
  return status === 200 ? body : null;
}
