// Every Node process of a gate loads this through NODE_OPTIONS. It only listens: no runner gets another flag or reporter.
const { realpathSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { quietly } = require('./report.cjs');

const VITEST = /^(.*\/node_modules\/vitest)\/vitest\.mjs$/;
const MOCHA = /^(.*\/node_modules\/mocha)\/(bin\/_?mocha|lib\/cli\/cli)(\.[cm]?js)?$/;

function watchInstalledRunner(script) {
  const vitest = VITEST.exec(script)?.[1];
  const mocha = MOCHA.exec(script)?.[1];
  if (vitest) require('./vitest.cjs').watch(vitest);
  else if (mocha) require('./mocha.cjs').watch(mocha);
  // Other tools, such as react-scripts, run Jest in their own process.
  else if (script.includes('/node_modules/')) require('./jest.cjs').watch();
}

if (process.env.AUTORESEARCH_RESULTS && isMainThread) {
  const script = quietly(() => realpathSync(process.argv[1])) ?? process.argv[1] ?? '';
  quietly(() => require('./node-test.cjs').watch(script));
  quietly(() => watchInstalledRunner(script));
}
