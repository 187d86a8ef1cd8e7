import { expect, test } from 'vitest';
import { diffSection } from '../../src/report/sections.js';

test.each([
  ['--- a/schema.sql', ''],
  ['+++ /dev/null', ''],
  ['--- a comment in SQL', 'removed'],
  ['+++ count;', 'added'],
])('in a diff, the line %j is marked %j', (line, tone) => {
  expect(diffSection(line).markup).toContain(`<span class="${tone}">${line}</span>`);
});
