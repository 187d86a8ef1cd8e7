// git's proc-receive hook, which hands a push to refs/for/ to the fake: `receive.mjs <url>`.
import { readSync, writeSync } from 'node:fs';
import { request } from 'node:http';

function read(length) {
  const buffer = Buffer.alloc(length);
  for (let at = 0; at < length; ) at += readSync(0, buffer, at, length - at) || process.exit(1);
  return buffer.toString();
}

function packets() {
  const length = Number.parseInt(read(4), 16);
  return length === 0 ? [] : [read(length - 4).trim(), ...packets()];
}

const send = (line) => writeSync(1, `${(line.length + 4).toString(16).padStart(4, '0')}${line}0000`);

packets();
send('version=1');
const [, commit, ref] = packets()[0].split(' ');
request(process.argv[2], { method: 'POST' }, async (response) => {
  const { problem } = JSON.parse(Buffer.concat(await response.toArray()));
  send(problem ? `ng ${ref} ${problem}` : `ok ${ref}`);
})
  .on('error', () => send(`ng ${ref} internal server error`))
  .end(`git\0push\0--commit=${commit}\0--ref=${ref}\0`);
