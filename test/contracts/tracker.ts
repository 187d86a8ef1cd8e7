import { expect, test } from 'vitest';
import { UserError } from '../../src/domain/problems.js';
import { summaryWith } from '../issues/project.js';

const BODY = 'Users must log in.\n\nDepends on #3.\n\n- [ ] a wrong password is refused\n- [x] 登录成功\n';

/**
 * What every tracker must do. `setUp(issue, context)` files `{ id, title, body }`, and gives the `tracker` and
 * `reports()`: the text of each thing that the tracker has added to that issue.
 */
export function trackerContract(setUp) {
  const filed = (context) => setUp({ id: '8', title: 'Add login', body: BODY }, context);

  test('reads an issue under any spelling of its id', async (context) => {
    const { tracker } = await filed(context);
    const issue = await tracker.read('#008');
    expect(issue).toMatchObject({ id: '8', title: 'Add login', body: BODY.trim(), dependencies: ['3'], state: 'open' });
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

  test('keeps one report, the latest, which neither closes the issue nor joins the task', async (context) => {
    const { tracker, reports } = await filed(context);
    const before = await tracker.read('8');
    const first = summaryWith({ status: 'blocked', reason: 'out of rounds' });
    await Promise.all([tracker.report(first), tracker.report(first)]);
    expect(reports()).toEqual([expect.stringContaining('out of rounds')]);
    await tracker.report(summaryWith({ key: 'run-2', status: 'needs_human', reason: 'a review is due' }));
    expect(reports()).toEqual([expect.stringContaining('a review is due')]);
    expect(await tracker.read('8')).toEqual(before);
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
    expect(reports()).toEqual([expect.stringContaining('88/100')]);
  });
}
