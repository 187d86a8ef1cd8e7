import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { collected } from '../../../src/activities/ui/look.js';
import { judgeLooks } from '../../../src/domain/evidence/ui-verdict.js';
import { screenshotList } from '../../../src/domain/prompts/ui-briefs.js';
import { redactor } from '../../../src/domain/text/secrets.js';

const SECRET = 'correct-horse-battery-staple';

/** What a run takes from a browser that has played one flow. */
function collect(more) {
  const output = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'look-'));
  const attachments = join(output, 'attachments');
  mkdirSync(attachments);
  writeFileSync(join(output, 'end.png'), 'a picture');
  const check = { kind: 'flow', name: 'buy', stop: null, errors: [], views: [], controls: [], ...more };
  const seen = { kind: 'seen', checks: [check], failingTests: null, logged: [], refused: [] };
  return { ...collected({ folder: { attachments }, redact: redactor([SECRET]) }, seen, output), job: null };
}

test('the reviewer is told that a picture was only resized', () => {
  const head = collect({ views: [{ viewport: 'phone', picture: 'end.png', overflow: null, isResized: true }] });
  const { report } = judgeLooks({ head, base: null, flows: [], mayScroll: false });
  expect(screenshotList(report)).toContain('only resized');
});

test("a secret in the name of a control at a flow's end is masked", () => {
  const { checks } = collect({ controlsAtEnd: [`button "Copy ${SECRET}"`] });
  expect(checks[0].controlsAtEnd).toEqual([expect.stringContaining('button "Copy ')]);
  expect(JSON.stringify(checks)).not.toContain(SECRET);
});
