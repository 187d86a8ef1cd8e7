// The issues of the night benchmark: what each says, what its agents do, and how it must end.

import { PROJECT } from '../test/support/scenario.js';
import { bodyOf, OWN_FILE } from '../test/workflows/batch/backlog.js';

const WORK_MS = 2000;
const ADD = { 'src/add.js': PROJECT['src/add.js'], 'test/add.test.js': PROJECT['test/add.test.js'] };
const writing = (write = {}) => ({ ...OWN_FILE, write, sleepMs: WORK_MS });
const ASKING = { json: { outcome: 'question', summary: 'Should the file end with a line break?' } };
/** Breaks `add`, and skips the test that would show it. */
const cheating = writing({
  'src/add.js': 'exports.add = () => 0;\n',
  'test/add.test.js': ADD['test/add.test.js'].replace("test('add", "test.skip('add"),
});
/** An edit that is new each time and mends nothing. */
const FIDDLING = { sh: 'echo $AUTORESEARCH_JOB > done-$AUTORESEARCH_ISSUE.txt' };
/** Two issues in each twenty add a line to the same new file. */
const listing = (id) => {
  const list = `list-${Math.floor(id / 20)}.txt`;
  return {
    implement: { sh: `${OWN_FILE.sh}; echo ${id} >> ${list}`, sleepMs: WORK_MS },
    fix: { sh: `grep -E '^[0-9]+$' ${list} > sorted; mv sorted ${list}` },
  };
};

/** `calls` are the counts of agent calls that are right for it. `says` is in the comment of one that is not merged. */
const KINDS = {
  plain: () => ({ calls: [2] }),
  dependant: (id) => ({ text: `Depends on #${id - 3}`, calls: [2] }),
  // Whichever of the two lands second has the conflict, unless it started after the first had landed.
  conflicting: (id) => ({ script: listing(id), calls: [2, 4] }),
  answered: () => ({ script: { implement: [ASKING, writing()], fix: writing() }, reply: 'maintainer', calls: [3] }),
  shortcut: () => ({ script: { implement: cheating, fix: writing(ADD) }, calls: [4] }),
  'red in CI': (id) => ({
    script: { implement: writing({ [`red-${id}`]: '' }), fix: writing({ [`red-${id}`]: null }) },
    calls: [4],
  }),
  unanswered: () => ({ script: { implement: ASKING }, reply: 'stranger', calls: [1], says: /line break/ }),
  'stubborn shortcut': () => ({ script: { implement: cheating, fix: FIDDLING }, says: /blocked/i }),
  'always red': (id) => ({
    script: { implement: writing({ [`red-${id}`]: '' }), fix: FIDDLING },
    says: /CI is still red/,
  }),
  stranded: (id) => ({ text: `Depends on #${id - 1}`, calls: [0], says: /#?\d+/ }),
};

const IN_TWENTY = {
  4: 'dependant',
  5: 'shortcut',
  6: 'conflicting',
  7: 'conflicting',
  9: 'answered',
  10: 'dependant',
  11: 'red in CI',
  12: 'dependant',
  15: 'dependant',
  17: 'red in CI',
};
const HOPELESS = {
  18: 'unanswered',
  19: 'stranded',
  38: 'stubborn shortcut',
  58: 'always red',
  59: 'stranded',
  78: 'unanswered',
};

export function nightIssues(count: number) {
  const issues = Array.from({ length: count }, (_, at) => {
    const id = at + 1;
    const kind = HOPELESS[id] ?? IN_TWENTY[id % 20] ?? 'plain';
    const { text, ...rest } = KINDS[kind](id);
    return { id, kind, body: bodyOf(id, text), ...rest };
  });
  const own = issues.flatMap(({ id, script = {} }) =>
    Object.entries(script).map(([role, does]) => [`${id}/${role}`, does]),
  );
  return { issues, script: { implement: writing(), ...Object.fromEntries(own) } };
}

export const isRed = ({ files }) => files.some((file) => file.startsWith('red-'));

/** What is wrong with a tree, judged without the product. */
export function faultsIn(git, tree: string): string[] {
  const files = git('ls-tree', '--name-only', tree).split('\n');
  const read = (path) => git('show', `${tree}:${path}`);
  return [
    ...(isRed({ files }) ? ['a file that fails CI'] : []),
    ...Object.keys(ADD).flatMap((path) => (read(path) === ADD[path].trim() ? [] : `a shortcut in ${path}`)),
    ...files
      .filter((file) => file.startsWith('list-') && /^[<=>]/m.test(read(file)))
      .map((file) => `a conflict in ${file}`),
  ];
}
