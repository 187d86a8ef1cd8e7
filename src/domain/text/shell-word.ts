/** `text` as one word for a shell, in quotes if it needs them. shlex does the same, but workflows must not load it. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
