import { expect, test } from 'vitest';
import { parseIssue } from '../../../src/domain/issue/parse.js';
import { needsPlan } from '../../../src/domain/loop/plan.js';
import { bodyOf, readable, sharedPart } from '../../../src/domain/prd/piece.js';
import { bindingPartOf, requirementsIn } from '../../../src/domain/prd/requirements.js';

const PIECE = {
  id: 'a',
  title: 'Export',
  description: 'Export it.',
  criteria: ['It exports.'],
  dependsOn: [],
  covers: [],
};
const issueFrom = (prd) => parseIssue('1', bodyOf(PIECE, 'prd.md', [], sharedPart(bindingPartOf(prd))), 'Export');

test.for(['\n', '\r\n'])("an issue gets its PRD's constraints and non-goals as they are written: %j", (end) => {
  const prd =
    '# CSV\n\n## Requirements\n\n- R1 Export.\n\n## Constraints\n\n- Only `node --test`.\n\n### Speed\n\nUnder 1 s.\n\nNon-goals:\n\n- Excel\n\n## Open questions\n\n- Who?\n';
  const { body } = issueFrom(prd.replaceAll('\n', end));
  expect(body).toMatch(
    /Constraints\*\*\n\n- Only `node --test`\.\n\n\*\*Speed\*\*\n\nUnder 1 s\.\n\n\*\*Non-goals:\*\*\n\n- Excel$/,
  );
});

test('they add no criterion, dependency or plan', () => {
  const issue = issueFrom(
    `# CSV\n\n## 约束\n\n- [ ] No new package\n\nDepends on #7.\n\n${'Keep it small. '.repeat(400)}`,
  );
  expect(issue).toMatchObject({ criteria: [{ text: 'It exports.' }], dependencies: [] });
  expect([issue.body.includes('No new package'), needsPlan(issue, 'auto')]).toEqual([true, false]);
});

test('code spans stay whole', () => {
  const prd = '## Requirements\n\n- `R1` `calc export --csv` prints `` a `b` `` to `out`.\n';
  expect(requirementsIn(prd)).toEqual([{ id: 'R1', text: '`calc export --csv` prints `` a `b` `` to `out`.' }]);
  const description = 'It prints `` `@name` `` and `- [ ] x`.';
  expect(readable({ ...PIECE, description, criteria: ['`run --all` depends on #2'] })).toMatchObject({
    description,
    criteria: ['`` `run --all` depends on #2 ``'],
  });
});
