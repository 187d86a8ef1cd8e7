// secretlint's recommended rules, called directly: its core keeps timings of every file for as long as the process lives.
import { posix } from 'node:path';
import type { rules as RULES } from '@secretlint/secretlint-rule-preset-recommend';

type Create = (typeof RULES)[number]['create'];
type Source = Parameters<NonNullable<ReturnType<Create>['file']>>[0];

export interface Recognised {
  /** The rule's own word, such as `GITHUB_TOKEN`. */
  kind: string;
  start: number;
  end: number;
}

function unsupported(): never {
  throw new Error('A secretlint rule has asked for a position, which none did when this was written.');
}

/** Of the preset's rules, the one that obeys `secretlint-disable` comments is left out. No settings file is read. */
export async function recognise(path: string, content: string): Promise<Recognised[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  const found: Recognised[] = [];
  const context: Parameters<Create>[0] = {
    sharedOptions: {},
    createTranslator: () => (messageId) => ({ message: '', messageId: String(messageId), data: undefined }),
    report: ({ message, range: [start, end] }) => found.push({ kind: message.messageId, start, end }),
    ignore() {},
  };
  const source: Source = {
    content,
    contentType: 'text',
    hasBOM: false,
    filePath: path,
    physicalFilePath: undefined,
    // For `.p12`, a rule would open the path on disk.
    ext: posix.extname(path).replace('.p12', ''),
    getFilePath: () => path,
    getPhysicalFilePath: () => undefined,
    locationToRange: unsupported,
    rangeToLocation: unsupported,
    positionToIndex: unsupported,
    indexToPosition: unsupported,
  };
  for (const rule of rules)
    if (!rule.meta.id.endsWith('filter-comments')) await rule.create(context, {}).file?.(source);
  return found;
}
