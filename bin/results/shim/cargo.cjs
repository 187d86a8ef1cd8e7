// Sends each line back to the stream it came from: cargo writes to stderr, and the test binaries to stdout.
const { stripVTControlCharacters } = require('node:util');

const STARTS_BINARY = /^ +(Running|Doc-tests) /;
const STARTS_TESTS = /^running \d+ tests?$/m;
const CARGO_ERROR = /^error: (test failed|doctest failed|\d+ targets? failed)/;

function printer() {
  let isCargo = true;
  let blanks = '';
  return (line) => {
    const plain = stripVTControlCharacters(line);
    // With --quiet, only the next line tells whose a blank one is.
    if (isCargo && plain === '\n') {
      blanks += line;
      return;
    }
    if (STARTS_TESTS.test(plain)) isCargo = false;
    if (CARGO_ERROR.test(plain)) isCargo = true;
    const startsBinary = STARTS_BINARY.test(plain) && !/ Running `.* --crate-name /.test(plain);
    const isStderr = startsBinary || (isCargo && !plain.startsWith('{"reason"'));
    (isStderr ? process.stderr : process.stdout).write(blanks + line);
    blanks = '';
    if (startsBinary) isCargo = false;
  };
}

module.exports = { printer };
