import { expect, test } from 'vitest';
import { UserError } from '../../../../src/domain/text/problems.js';
import { summaryWith } from '../local/project.js';

const BODY = 'Users must log in.\n\nDepends on #3.\n\n- [ ] a wrong password is refused\n- [x] 登录成功\n';

/**
 * What every tracker must do. `setUp(issue, context)` files `{ id, title, body }`, and gives the `tracker` and
 * `reports()`: the text of each thing that the tracker has added to that issue. `prefix` is what its ids start
 * with, and `canEdit` is false for a service that cannot change a comment.
 */
export function trackerContract(setUp, { prefix = '', canEdit = true } = {}) {
  const filed = (context) => setUp({ id: '8', title: 'Add login', body: BODY }, context);

  test('reads an issue under any spelling of its id', async (context) => {
    const { tracker } = await filed(context);
    const issue = await tracker.read('#008');
    expect(issue).toMatchObject({ id: `${prefix}8`, title: 'Add login', body: BODY.trim(), state: 'open' });
    expect(issue.dependencies).toEqual([`${prefix}3`]);
    expect((await tracker.survey(null)).issues).toContainEqual({
      issue,
      trusted: expect.any(Boolean),
      stamp: expect.any(String),
    });
    expect(issue.criteria).toEqual([
      { id: 1, text: 'a wrong password is refused' },
      { id: 2, text: '登录成功' },
    ]);
  });

  test('names an issue that does not exist', async (context) => {
    const { tracker } = await filed(context);
    await expect(tracker.read('404')).rejects.toThrow(UserError);
    await expect(tracker.isOpen('77')).rejects.toThrow(/issue 77/);
  });

  test('reports each outcome once, in place where it can, and that neither closes the issue nor joins the task', async (context) => {
    const { tracker, reports } = await filed(context);
    const before = await tracker.read('8');
    const first = summaryWith({ status: 'blocked', reason: 'out of rounds' });
    await Promise.all([tracker.report(first), tracker.report(first)]);
    expect(await reports()).toEqual([expect.stringContaining('out of rounds')]);
    await tracker.report(summaryWith({ key: 'run-2', status: 'needs_human', reason: 'a review is due' }));
    const kept = canEdit ? ['a review is due'] : ['out of rounds', 'a review is due'];
    expect(await reports()).toEqual(kept.map((reason) => expect.stringContaining(reason)));
    expect({ ...(await tracker.read('8')), lastRun: undefined }).toEqual(before);
    expect(await tracker.isOpen('8')).toBe(true);
  });

  test('shows a completed issue as closed, however often that is said', async (context) => {
    const { tracker, reports } = await filed(context);
    for (const _ of [1, 2]) {
      await tracker.close('8');
      await tracker.report(summaryWith());
    }
    expect(await tracker.isOpen('8')).toBe(false);
    expect(await tracker.read('8')).toMatchObject({ state: 'closed' });
    expect((await tracker.survey(null)).issues.map(({ issue }) => issue.title)).not.toContain('Add login');
    expect(await reports()).toEqual([expect.stringContaining('88/100')]);
  });

  test('lists open issues as it reads them, and only those with a label that is asked for', async (context) => {
    const { tracker } = await filed(context);
    expect((await tracker.survey(null)).issues).toEqual([
      { issue: await tracker.read('8'), trusted: true, stamp: expect.any(String) },
    ]);
    expect((await tracker.survey('tonight')).issues).toEqual([]);
    await tracker.close('8');
    await tracker.report(summaryWith());
    expect((await tracker.survey(null)).issues).toEqual([]);
  });

  test('creates an issue once for its key, also after it is closed', async (context) => {
    const { tracker } = await filed(context);
    if (!tracker.create) context.skip();
    const draft = {
      key: 'prd/one',
      title: '导出: CSV',
      body: 'Depends on #8.\n\n- [ ] a header',
      labels: ['To night'],
    };
    expect([await tracker.create(draft), await tracker.create(draft)]).toEqual(['9', '9']);
    expect(await tracker.create({ ...draft, key: 'prd/two', labels: [] })).toBe('10');
    const issue = { id: '9', title: draft.title, dependencies: ['8'], criteria: [{ id: 1, text: 'a header' }] };
    expect((await tracker.survey('to Night')).issues).toMatchObject([{ issue, trusted: true }]);
    await tracker.close('9');
    await tracker.report(summaryWith({ issue: '9' }));
    expect(await tracker.create(draft)).toBe('9');
    expect(Object.fromEntries(await tracker.created())).toEqual({ 'prd/one': '9', 'prd/two': '10' });
    expect((await tracker.survey(null)).issues.map(({ issue }) => issue.id)).toEqual(['8', '10']);
  });
}
