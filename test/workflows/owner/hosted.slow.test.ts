import { test as base, expect } from 'vitest';
import { duringCi, hosted } from '../../adapters/platforms/github/hosted.js';
import { until } from '../../support/owner.js';
import { finding, SOLUTION } from '../../support/scenario.js';
import { APPROVE, ASKS, MUL, promptsOf, QUESTION, rolesOf, SCRIPT } from './answers.js';

const test = base.concurrent;
const onHub = (context, script = {}) => hosted(context, { script: { ...SCRIPT, ...script } });

test('a question is posted with the command that answers it', async (context) => {
  const { box, hub } = await onHub(context, { implement: [ASKS, { write: SOLUTION }] });
  await box.start();
  expect(JSON.stringify(hub.commentsOn(10))).toContain(QUESTION);
  expect(JSON.stringify(hub.commentsOn(10))).toContain('autoresearch revise 10');
  expect(await box.json(['revise', '10', 'Negative.'])).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect([hub.merges.length, hub.commentsOn(10).length]).toEqual([1, 1]);
});

test("a revision updates the open pull request, which has the agent's title, choices and the findings", async (context) => {
  const json = { commit: 'calc: add sub, closes #3', decisions: ['It takes two numbers.'] };
  const review = { ...APPROVE, json: { findings: [finding('quality', 'suggestion', 'A longer name.')] } };
  const { box, hub } = await onHub(context, { implement: { write: SOLUTION, json }, review });
  const { changeUrl } = await box.start('--merge', 'never');
  const revised = await box.json(['revise', '10', 'Also add mul.']);
  expect(revised).toMatchObject({ status: 'completed', changeUrl });
  expect(hub.pulls).toMatchObject([{ state: 'open', title: 'calc: add sub, closes ticket #3' }]);
  expect(hub.pulls[0].body).toMatch(/It takes two numbers\.[\s\S]*Also add mul\. \| yes[\s\S]*A longer name\./);
  expect(hub.repository.tip('autoresearch/issue-010')).toBe(revised.commit);
  expect((await box.cli(['merge', '10'])).stderr).toContain('--merge auto');
  const [{ command }] = (await box.json(['report'])).needsYou;
  await box.json(command.split(' ').slice(1));
  expect(await box.json(['report'])).toMatchObject({ needsYou: [], merged: [{ issue: '10', changeUrl }] });
});

test('an issue that is merged and closed is revised in a new pull request', async (context) => {
  const { box, hub } = await onHub(context, { implement: [{ write: SOLUTION }, { write: MUL }] });
  await box.start();
  expect(await box.json(['revise', '10', 'Also add mul.'])).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(hub.merges).toHaveLength(2);
});

test.for([
  ["a maintainer's own issue", { by: 'maintainer' }, true],
  ["a stranger's issue, by a maintainer", { by: 'stranger', editedBy: 'maintainer', renamedBy: 'maintainer' }, true],
  ["a stranger's issue, by the stranger", { by: 'stranger', editedBy: 'stranger', renamedBy: 'stranger' }, false],
])('an edit during CI to %s', async ([, who, counts], context) => {
  const { box, hub, issue } = await onHub(context);
  duringCi(hub, () =>
    Object.assign(issue, who, { title: 'Add the edited one', body: `${issue.body}- [ ] an edited wish\n` }),
  );
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: counts ? 3 : 2 });
  expect(
    promptsOf(box)
      .at(-1)
      .match(/# Add the edited one|3\. an edited wish/g) ?? [],
  ).toHaveLength(counts ? 2 : 0);
  expect(JSON.stringify(hub.commentsOn(10)).includes('was ignored')).toBe(!counts);
  expect(hub.merges).toHaveLength(1);
});

test('guidance to a run that waits for approval is followed before it asks again', async (context) => {
  const review = [APPROVE, { ...APPROVE, json: { findings: [finding('correctness', 'serious', 'No mul.')] } }, APPROVE];
  const { box, hub } = await onHub(context, { review });
  const isAsking = async () => /approval of/.test((await box.json(['status', '10'])).reason);
  await box.start('--merge', 'approve', '--detach');
  await until(isAsking);
  await box.cli(['steer', '10', 'Also add mul.']);
  await until(async () => box.calls().length === 5 && (await isAsking()));
  await box.cli(['approve', '10']);
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect([rolesOf(box).join(), hub.merges.length]).toEqual(['implement,review,review,fix,review', 1]);
});

test("approve merges the text that the owner saw, and not a stranger's edit since", async (context) => {
  const review = { ...APPROVE, json: { findings: [finding('security', 'moderate')] } };
  const { box, hub, issue } = await onHub(context, { review });
  expect(await box.start('1')).toMatchObject({ status: 'needs_human' });
  Object.assign(issue, { by: 'stranger', editedBy: 'stranger', body: `${issue.body}- [ ] a stranger's wish\n` });
  expect(await box.json(['approve', '10'])).toMatchObject({ status: 'completed', agentCalls: 0 });
  expect(hub.pulls[0].body).not.toContain("stranger's wish");
});
