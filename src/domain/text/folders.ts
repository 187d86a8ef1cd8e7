// Folders of a repository, given from its top, which is ''.

/** The folder, and each that holds it, the top last. */
export function upFrom(folder: string): string[] {
  const names = folder.split('/').filter(Boolean);
  return [...names.map((_, index) => names.slice(0, names.length - index).join('/')), ''];
}

export const isWithin = (folder: string, path: string) => folder === '' || `${path}/`.startsWith(`${folder}/`);
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** A shell command for the top that runs `command` in `folder`. */
export function commandIn(folder: string, command: string): string {
  if (!folder) return command;
  return `cd ${/^\w[\w./@-]*$/.test(folder) ? folder : `'./${folder.replaceAll("'", "'\\''")}'`} && ${command}`;
}
