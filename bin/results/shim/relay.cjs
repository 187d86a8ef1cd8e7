// Saves what go or cargo prints, prints what the user would have seen, and exits with the tool's code. See shim.sh.
const { openSync, writeSync } = require('node:fs');
const { join } = require('node:path');

const [tool, style, dir, lastWords] = process.argv.slice(2);
const print = require(`./${tool}.cjs`).printer(style);

let report;
function save(text) {
  try {
    report ??= openSync(join(dir, `${process.hrtime.bigint()}-${process.pid}.${tool}`), 'a');
    writeSync(report, text);
  } catch {
    // The results are lost, but the gate goes on.
  }
}

let unfinished = '';
function take(chunk) {
  const lines = chunk.split(/(?<=\n)/);
  lines[0] = unfinished + lines[0];
  unfinished = chunk.endsWith('\n') ? '' : lines.pop();
  const last = lines.findIndex((line) => line.includes(lastWords));
  if (last >= 0) {
    const [before, code] = lines[last].split(lastWords);
    lines.splice(last, lines.length, ...(before ? [before] : []));
    process.exitCode = Number(code);
    process.stdin.destroy();
  }
  save(lines.join(''));
  for (const line of lines) print(line);
}

// It stays so if the tool's shell is killed.
process.exitCode = 1;
// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
save(`${process.cwd()}\n`);
process.stdin.setEncoding('utf8').on('data', take);
