import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filetypeextension } from 'magic-bytes.js';
import type { Tracker } from '../../adapters/platforms/common/tracker.js';
import { type IssueImage, imagesIn } from '../../domain/issue/images.js';
import { digest } from '../../system/digest.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { type IssueContext, issueOf } from './context.js';

/** What agents' tools can open. */
const KINDS = ['png', 'jpg', 'gif', 'webp'];

const recordOf = ({ folder }: IssueContext) => folder.evidence('images');

/** Those of the issue as it was last read. */
export const imagesOf = (context: IssueContext) => readRecord<IssueImage[]>(recordOf(context)) ?? [];

/** An image is a help, so one that cannot be fetched is only told as such. */
export async function saveImages(context: IssueContext, { image }: Tracker): Promise<void> {
  const { attachments } = context.folder;
  const [addresses, known] = [image ? imagesIn(issueOf(context).body) : [], imagesOf(context)];
  if (!image || addresses.length + known.length === 0) return;
  const save = async (address: string): Promise<IssueImage> => {
    const bytes = await image(address).catch(() => null);
    const kind = bytes && filetypeextension(bytes).find((each) => KINDS.includes(each));
    if (!bytes || !kind) return { address, path: null };
    const path = join(attachments, `issue-image-${digest(address, 8)}.${kind}`);
    mkdirSync(attachments, { recursive: true });
    writeFileSync(path, bytes);
    return { address, path };
  };
  const images = await Promise.all(
    addresses.map((address) => known.find((each) => each.address === address && each.path) ?? save(address)),
  );
  writeAtomically(recordOf(context), JSON.stringify(images));
}
