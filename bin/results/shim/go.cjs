// Turns the events of `go test -json` back into the text that the user's own flags ask for.
const PROGRESS = /^=== (RUN|PAUSE|CONT|NAME) /;
const VERDICT = /^\s*--- (PASS|FAIL|SKIP): /;
const SUMMARY = /^(ok {2}|\? {3}|FAIL)\t/;

function eventIn(line) {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** Without -v, Go prints a failed test's verdict first, and indents subtests. */
function failureText([name, lines]) {
  const indent = '    '.repeat(name.split('/').length - 1);
  const verdicts = lines.filter((line) => VERDICT.test(line)).map((line) => line.trimStart());
  const logs = lines.filter((line) => !VERDICT.test(line));
  return (
    verdicts.map((line) => indent + line).join('') + logs.map((line) => line.replace(/^ {4}/, `$&${indent}`)).join('')
  );
}

/** Holds a package's output until it ends, as Go does, and drops that of the tests that did not fail. */
function briefPrinter() {
  const packages = new Map();
  return ({ Action, Package, Test, Output }) => {
    if (!packages.has(Package)) packages.set(Package, { own: [], tests: new Map(), failed: new Set() });
    const { own, tests, failed } = packages.get(Package);
    if (Test && !tests.has(Test)) tests.set(Test, []);
    if (Output && !PROGRESS.test(Output)) (Test ? tests.get(Test) : own).push(Output);
    if (!['pass', 'skip', 'fail'].includes(Action)) return;
    if (Test) {
      if (Action === 'fail') failed.add(Test);
      if (!failed.has(Test)) tests.delete(Test);
      return;
    }
    const shown = Action === 'fail' ? [...[...tests].map(failureText), ...own] : own.slice(-1);
    process.stdout.write(shown.join(''));
    packages.delete(Package);
  };
}

function printer(style) {
  const printBriefly = briefPrinter();
  let summaries = 0;
  // Go ends with this line, so that a failure is seen even if the last package passed. With -json it does not.
  process.once('beforeExit', () => {
    if (style !== 'json' && process.exitCode !== 0 && summaries > 1) process.stdout.write('FAIL\n');
  });
  return (line) => {
    const event = eventIn(line);
    if (SUMMARY.test(event?.Output ?? line)) summaries++;
    if (!event) (SUMMARY.test(line) ? process.stdout : process.stderr).write(line);
    else if (style === 'json') process.stdout.write(line);
    else if (event.ImportPath) process.stderr.write(event.Output ?? '');
    else if (style === 'verbose') process.stdout.write(event.Output ?? '');
    else printBriefly(event);
  };
}

module.exports = { printer };
