import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordedHistories, replay } from './histories.js';

test('every recorded history replays against the built workflows, and one with another step does not', async () => {
  const histories = recordedHistories();
  const altered = structuredClone(Object.values(histories)[0]);
  const step = altered.events.find((event) => event.activityTaskScheduledEventAttributes);
  step.activityTaskScheduledEventAttributes.activityType.name = 'anotherStep';
  expect(await replay({ ...histories, altered })).toEqual({ altered: expect.stringContaining('Nondeterminism') });
});

// Each run evaluates all that the bundle imports, so a parser in it slows every one.
test('the built workflows take in no further library', () => {
  const bundle = readFileSync(new URL('../../../dist/workflow-bundle.js', import.meta.url), 'utf8');
  const libraries = new Set([...bundle.matchAll(/^\/\*{3}\/ "[^"]*node_modules\/([^/]+)\//gm)].map(([, name]) => name));
  expect([...libraries].sort().join(' ')).toBe('@temporalio jstat long ms nexus-rpc parse-ms pretty-ms unbash');
});
