// What scripted agents answer when they work with an owner.
import { sandbox } from '../../support/sandbox.js';
import { SOLUTION, testOf } from '../../support/scenario.js';
import { backlog } from '../batch/backlog.js';

export const BRANCH = 'autoresearch/issue-010';
export const APPROVE = { judge: {} };
export const QUESTION = 'Should sub(3, 5) be negative, or throw?';
export const ASKS = { json: { outcome: 'question', summary: QUESTION } };
export const MUL = {
  'src/mul.js': 'exports.mul = (a, b) => a * b;\n',
  'test/mul.test.js': testOf('mul', 'mul(2, 3)', 6),
};
export const SCRIPT = { implement: { write: SOLUTION }, review: APPROVE, fix: { write: MUL } };

export const project = (script = {}, options = {}) => sandbox({ ...options, script: { ...SCRIPT, ...script } });
export const rolesOf = (box) => box.calls().map(({ role }) => role);
export const promptsOf = (box) => box.calls().map(({ prompt }) => prompt);

const RESOLVE =
  "sed -i.bak -E '/^(<<<<<<<|=======|>>>>>>>)/d' CHANGELOG.md && awk '!seen[$0]++' CHANGELOG.md > c && mv c CHANGELOG.md && rm CHANGELOG.md.bak";
const OWN_WORK =
  'echo $AUTORESEARCH_ISSUE > done-$AUTORESEARCH_ISSUE.txt && echo "- part $AUTORESEARCH_ISSUE" >> CHANGELOG.md';

/** Issues 2 and 3 depend on 1, and 4 on both. Each adds a line at the end of the changelog. */
export function diamond(script = {}, options = {}) {
  const issues = { 1: '', 2: 'Depends on #1.', 3: 'Depends on #1.', 4: 'Depends on #2, #3.' };
  const implement = { sh: `${RESOLVE} && ${OWN_WORK}`, json: { summary: 'It is all in one file.' } };
  const box = backlog(issues, { ...options, script: { implement, review: APPROVE, fix: { sh: RESOLVE }, ...script } });
  box.commit({ 'CHANGELOG.md': '# Changes\n' });
  return box;
}
