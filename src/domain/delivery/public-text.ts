// What a run may say where others read it. A command's output or an error can hold host names and e-mail addresses.

/** Notes about the work, and not about this machine. */
const ABOUT_THE_WORK = /^(self-reviewed|This is flaky|Edits to these paths|Your last guidance)/;

/** Our own words come first, and what they quote follows a colon, a bracket or a line break. */
export function kindOfFailure(message: string): string {
  return message.split(/:\s| \(|\n|\.\s/, 1)[0] ?? '';
}

export function publicNotes(notes: string[]): string[] {
  return [
    ...new Set(
      notes.map((note) => (ABOUT_THE_WORK.test(note) || !/:\s|\n/.test(note) ? note : `${kindOfFailure(note)}.`)),
    ),
  ];
}
