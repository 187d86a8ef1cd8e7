import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { HAPPY, PROJECT, SOLUTION, sub } from '../../support/scenario.js';
import { githubToken, privateFiles, privateValues, withLogin } from '../../support/secrets.js';
import { textUnder, tracesOf } from '../../support/traces.js';

const LOGINS = ['token-as-user-4711', 'for-pushing-4712', 'in-a-variable-4713'];
const UNKNOWN = githubToken('never seen');

test('secrets in each form, printed and written by gates and agents, are left nowhere', async (context) => {
  const { expect } = context;
  const secrets = [...privateValues(), ...LOGINS, UNKNOWN];
  const files = { ...PROJECT, '.gitignore': '.env\nprivate/\n' };
  const { box, hub } = await hosted(context, { files });
  // As they lie in the files, and as a program that has read them has them.
  const print = `find .env private -type f | xargs cat; cat ${box.folder}/values`;
  box.write({ ...privateFiles(), '../values': `${secrets.join('\n')}\nthe end\n` });
  box.configure({
    copy: ['.env', 'private'],
    gates: { test: `${print}; test ! -e src/keys.js && for file in test/*.js; do node $file || exit 1; done` },
    timeouts: { ciGrace: '40ms', ciPoll: '200ms' },
  });
  const said = { outcome: 'done', summary: `Saw ${LOGINS[0]} and ${UNKNOWN}.`, commit: `feat: use ${secrets[0]}` };
  const keys = `exports.keys = [\n'${secrets[0]}',\n'${LOGINS[0]}',\n'${UNKNOWN}',\n];\n`;
  box.script({
    implement: { sh: `${print}; (${print}) >&2`, write: { ...SOLUTION, 'src/keys.js': keys }, json: said },
    fix: { sh: `${print}; rm src/keys.js`, write: sub('mended'), json: said },
    review: { ...HAPPY.review, sh: print },
  });
  box.git('remote', 'add', 'mirror', withLogin(LOGINS[0], 'https://git.invalid/calc.git'));
  box.git('config', 'remote.mirror.pushurl', withLogin(`me:${LOGINS[1]}`, 'https://git.invalid/calc.git'));
  box.env.DATABASE_URL = withLogin(`app:${LOGINS[2]}`, 'postgres://db/app');

  const result = await box.start();
  expect(result.status).toBe('completed');
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  const { prompt } = box.calls()[1];
  expect(prompt).toContain(
    "- src/keys.js:2 holds one of the owner's secrets\n- src/keys.js:3 holds one of the owner's secrets\n- src/keys.js:4 holds what looks like a credential (GITHUB_TOKEN)\n",
  );
  expect(prompt).toMatch(/HOST=localhost\nDB_PASSWORD=\[redacted] # rotate in May.*\[redacted]\nthe end/s);

  const report = await box.json(['report', '10']);
  const places = {
    prompts: box
      .calls()
      .map((call) => call.prompt)
      .join(),
    traces: await tracesOf(box, result.run),
    output: JSON.stringify(result) + (await box.cli(['logs', '10'])).stdout,
    report: readFileSync(report.file, 'utf8'),
    results: await textUnder(join(box.dir, '.autoresearch')),
    service: readFileSync(join(box.env.AUTORESEARCH_HOME, 'service/worker.log'), 'utf8'),
    posted: JSON.stringify([hub.comments, hub.pulls]),
    pushed: hub.repository.git('cat-file', '--batch-all-objects', '--batch'),
    branches: box.git('log', '--branches', '--patch'),
  };
  expect(places.posted).toMatch(/Saw \W+redacted\W+ and \W+redacted/);
  expect(places.pushed).toContain('// mended');
  const shownIn = (text) =>
    secrets.filter((each) =>
      [each, JSON.stringify(each).slice(1, -1)].some((form) => text.replace(/\0|\\u0000/g, '').includes(form)),
    );
  expect(Object.entries(places).flatMap(([name, text]) => shownIn(text).map((each) => `${name}: ${each}`))).toEqual([]);
});
