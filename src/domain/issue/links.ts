// References to issues on a forge. Each is read against the repository that it is written in.
import { withoutAddresses } from './dependencies.js';

export interface Repository {
  /** The server's address, without its scheme. */
  server: string;
  path: string;
}

const CLOSING =
  /\b(?:(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?):? {1,3}(?:issues? )?([\w.:/-]{0,300}#\d+(?:(?:,| and|, and) #\d+){0,20})/gi;

/** The number for an issue of this repository, `owner/repo#3` for another repository's, and nothing for another server's. */
export function idOfLink({ server, path }: Repository, link: string): string[] {
  const [, typed = '', number = ''] = /^(?:www\.)?(.*)#0*(\d+)$/.exec(link.toLowerCase()) ?? [];
  const name = typed.startsWith(`${server.toLowerCase()}/`) ? typed.slice(server.length + 1) : typed;
  if (name === typed && /^[^/]*[.:][^/]*\/[^/]+\//.test(name)) return [];
  return [['', path.toLowerCase()].includes(name) ? number : `${name}#${number}`];
}

/** The issues that a change says it closes. */
export function closedBy(repository: Repository, text: string): string[] {
  const named = [...withoutAddresses(text).matchAll(CLOSING)].flatMap(([, list = '']) => list.split(/,? (?:and )?/));
  return named.flatMap((link) => idOfLink(repository, link));
}
