import type { Server } from '../common/server.js';

export const GITLAB: Server = {
  name: 'gitlab',
  title: 'GitLab',
  tokenVariable: 'GITLAB_TOKEN',
  urlVariable: 'GITLAB_URL',
  hosts: ['gitlab.com'],
  depth: null,
};

export const PAGE_SIZE = 100;
/** GitLab takes a megabyte, which nobody would read. */
export const LONGEST_TEXT = 65_536;

/**
 * For every text that is posted. GitLab runs a line such as `/merge` as a command, with the token's rights, and first
 * drops each carriage return. Escaped, the line reads the same.
 */
export function withoutQuickActions(text: string): string {
  return text.replaceAll('\r', '').replace(/^([^\S\n]*)\/(?=\w+(?![\w/]))/gm, '$1\\/');
}
