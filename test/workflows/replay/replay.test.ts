import { expect, test } from 'vitest';
import { recordedHistories, replay } from './histories.js';

test('every recorded history replays against the built workflows, and one with another step does not', async () => {
  const histories = recordedHistories();
  const altered = structuredClone(Object.values(histories)[0]);
  const step = altered.events.find((event) => event.activityTaskScheduledEventAttributes);
  step.activityTaskScheduledEventAttributes.activityType.name = 'anotherStep';
  expect(await replay({ ...histories, altered })).toEqual({ altered: expect.stringContaining('Nondeterminism') });
});
