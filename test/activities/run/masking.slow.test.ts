// A secret-looking variable may hold something that a run acts on, as SONAR_PROJECT_KEY holds a project's name.
import { readFileSync } from 'node:fs';
import { test } from 'vitest';
import { PASSING } from '../../adapters/platforms/github/fake/index.js';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { sandbox } from '../../support/sandbox.js';
import { BROKEN, HAPPY, SOLUTION, sub } from '../../support/scenario.js';
import { tracesOf } from '../../support/traces.js';
import { backlog, statusesOf } from '../../workflows/batch/backlog.js';
import { BEST, FILES, knobs, lab, researchFile, trial } from '../../workflows/experiment/lab.js';
import { PRD } from '../../workflows/prd/backlog.js';

const BRANCH = 'autoresearch/issue-010';

function withSecrets(box, ...values) {
  const hashes = box.git('rev-parse', 'HEAD', 'HEAD^{tree}').split('\n');
  const folders = [box.dir, box.folder, box.env.AUTORESEARCH_HOME];
  for (const [index, value] of [...values, ...hashes, ...folders].entries()) box.env[`BUILD_${index}_KEY`] = value;
}

test.concurrent('a local run keeps its branch, hashes, gates and paths, and still masks them in output', async ({
  expect,
}) => {
  const script = { ...HAPPY, implement: { write: BROKEN }, fix: { write: SOLUTION } };
  const command = `echo on ${BRANCH}; node test/add.test.js && node test/sub.test.js`;
  const box = sandbox({ script, config: { gates: { 'unit-tests': command } } });
  withSecrets(box, BRANCH, command, 'unit-tests', 'issue-010');

  const result = await box.start();
  expect(result).toMatchObject({ status: 'completed', branch: BRANCH, commit: box.git('rev-parse', BRANCH) });
  expect(box.delivered('src/sub.js')).toContain('a - b');
  expect(box.rows()[0][8]).toBe(BRANCH);
  expect(box.read('.autoresearch/issues/issue-010-sub.md')).toContain(BRANCH);
  const { prompt } = box.calls().find(({ role }) => role === 'fix');
  expect([prompt.includes('on [redacted]'), prompt.includes(command)]).toEqual([true, true]);
  expect(readFileSync(/The whole output is in (.*)/.exec(prompt)[1], 'utf8')).toMatch(/^on \[redacted]/);
});

test.concurrent("a hosted run keeps its change's address and target, and masks what the forge says", async (context) => {
  const { expect } = context;
  const { box, hub, issue } = await hosted(context, { script: { ...HAPPY, fix: { write: sub('mended') } } });
  const secret = 'deploy-key-7f31c9';
  const red = { runs: [{ name: 'build', conclusion: 'failure', summary: `It used ${secret}` }] };
  hub.ci = ({ file, pull }) => (!pull || file('src/sub.js').includes('mended') ? PASSING : red);
  withSecrets(box, secret, BRANCH, 'acme/calc', hub.url, 'needs_human', 'not-yet');

  const result = await box.start();
  expect(result).toMatchObject({ status: 'completed', branch: BRANCH, changeUrl: `${hub.url}/acme/calc/pull/11` });
  expect([hub.merges.length, issue.state]).toEqual([1, 'closed']);
  expect(hub.comments.at(-1).body).toContain(result.changeUrl);
  const traces = await tracesOf(box, result.run);
  expect([traces.includes('It used [redacted]'), traces.includes(secret)]).toEqual([true, false]);
});

test.concurrent('a batch builds on the branch of a prerequisite', async ({ expect }) => {
  const box = backlog({ 1: '', 2: 'Depends on #1' });
  withSecrets(box, 'autoresearch/issue-001', 'issue-002');
  expect(statusesOf(await box.json(['batch']))).toEqual({ 1: 'completed', 2: 'completed' });
  expect(box.delivered('done-1.txt', 'autoresearch/issue-002')).toBe('1');
});

test.concurrent('an experiment reads its metric and moves its branches', async ({ expect }) => {
  const evaluator = FILES['evaluate.sh'].replace('ms: $ms', 'latency_ms: $ms');
  const research = researchFile({ Metric: 'latency_ms', 'Max iterations': 1, 'Allowed to modify': '`src/knobs`' });
  const files = { ...FILES, 'evaluate.sh': evaluator, 'research.md': research };
  const box = lab({ files, script: { experiment: trial('quicker', knobs(80)) } });
  withSecrets(box, 'latency_ms', 'autoresearch/tune', 'evaluate.sh', 'src/knobs');
  expect(await box.optimize()).toMatchObject({ status: 'completed', kept: 1 });
  expect(box.delivered('src/knobs', BEST)).toBe('80 80 green');
  expect(box.prompts('experiment')[0]).toMatch(/change only: `src\/knobs`.*measured by `sh evaluate.sh`/s);
});

test.concurrent('a PRD is reported where it was written', async ({ expect }) => {
  const box = sandbox({ script: { prd: { say: PRD } } });
  withSecrets(box);
  const { file } = await box.json(['prd', 'A calculator']);
  expect(readFileSync(file, 'utf8')).toBe(PRD);
});

test.concurrent('a secret in a copied folder is masked', async ({ expect }) => {
  const config = { copy: ['conf.local'], gates: { test: 'cat conf.local/deep/.env; false' }, maxRounds: 2 };
  const box = sandbox({ config });
  box.write({ 'conf.local/deep/.env': 'API_TOKEN=in-a-folder-42' });
  await box.start();
  expect(box.calls()[1].prompt).toContain('API_TOKEN=[redacted]');
});
