import { expect, test } from 'vitest';
import { ISSUE_FILE, sandbox } from '../../../support/sandbox.js';
import { sub } from '../../../support/scenario.js';
import { fakeBaidu } from './fake/index.js';

test('a batch of local issues goes through iCode, and a person’s patch set is reviewed and kept', async (context) => {
  const box = sandbox({ config: { timeouts: { ciGrace: '200ms', ciPoll: '200ms' } } });
  const hub = await fakeBaidu(box, context);
  hub.before = (name) => {
    if (name !== 'api get_machine_check' || hub.reviews[0].patchSets.length > 1) return;
    hub.amend(hub.reviews[0], sub('by hand'));
    hub.repository.commit('main', { 'news.txt': 'the target moves too' });
  };

  const batch = await box.json(['batch', '--issue-source=icode'], { PATH: hub.env.PATH });
  expect(batch).toMatchObject({ status: 'completed', results: [{ changeUrl: expect.stringMatching(/reviews\/1$/) }] });
  expect(box.calls().map(({ role }) => role)).toEqual(['implement', 'review', 'review']);
  expect(hub.reviews).toMatchObject([{ status: 'MERGED', subject: 'feat: Add subtraction' }]);
  expect(hub.repository.file('main', 'src/sub.js')).toContain('by hand');
  expect(hub.repository.git('rev-list', '--count', 'main')).toBe('3');
  expect(box.read(ISSUE_FILE)).toContain('## autoresearch result');
});
