/** Collects a command's stderr from now on. The function that it gives waits for a pattern, and fails if the command ends first. */
export function progressOf(command) {
  let said = '';
  command.stderr.on('data', (text) => {
    said += text;
  });
  return (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => pattern.test(said) && resolve(said);
      command.stderr.on('data', look);
      command.then(() => reject(new Error(`It never said ${pattern}:\n${said}`)));
      look();
    });
}
