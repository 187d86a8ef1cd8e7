import { expect, test } from 'vitest';
import { requirementNamed, requirementsIn } from '../../../src/domain/prd/requirements.js';

const OTHER = '# Product requirements\n\n## Goals\n\n- Be quick\n\n## Non-goals\n\n- R9: PDF\n\n';

test.each([
  ['bold labels', '## Requirements\n\n- **R1** Export\n- **R2**: Import', ['R1 Export', 'R2 Import']],
  ['lines of one paragraph', 'FR-1: Export\nas CSV\nNFR-2.1 - Fast', ['FR-1 Export as CSV', 'NFR-2.1 Fast']],
  ['a numbered list', '## 3. Functional requirements\n\n1. Export\n2. Import', ['R1 Export', 'R2 Import']],
  ['bullets with detail', '## Features\n\n* Export\n  - as CSV\n* [ ] Import', ['R1 Export as CSV', 'R2 Import']],
  ['lists that each start at 1', '## Requirements\n### A\n1. One\n### B\n1. Two', ['R1 One', 'R2 Two']],
  [
    'headings',
    '## User stories\n### US-001: Log in\n- [ ] a form\n### US-002\nLog out',
    ['US-001 Log in', 'US-002 Log out'],
  ],
  ['headings with prose', '## Requirements\nSee below.\n### Export\nAs CSV.', ['R1 Export: As CSV.']],
  [
    'a table',
    '## Requirements\n\n| ID | What |\n|---|:-:|\n| REQ-1 | Export |\n| PAY-2 | Pay |',
    ['REQ-1 Export', 'PAY-2 Pay'],
  ],
  ['a table with no labels', '## Features\n\nWhat | When\n--- | ---\nExport | now', ['R1 Export | now']],
  ['labels nested in groups', '## Requirements\n- Files\n  - [R1] Export\n  - [R2] Import', ['R1 Export', 'R2 Import']],
  ['some with no label', '## Requirements\n- Be small\n- R1. Export', ['R2 Be small', 'R1 Export']],
  ['a later mention', '## Requirements\n- FR-01 Export\n## Milestones\n- FR1 in May', ['FR-01 Export']],
  [
    'words like labels',
    '## Requirements\n- UTF-8 is used\n- S3 too\n- P0: Export',
    ['R1 UTF-8 is used', 'R2 S3 too', 'R3 P0: Export'],
  ],
  ['a bold line as heading', '**Requirements**\n\n- Export\n\nOut of scope:\n\n- PDF', ['R1 Export']],
  ['outline numbers', '## Requirements\n\n3.1 Export\n3.2 Import', ['R1 Export', 'R2 Import']],
  ['Chinese', '## 二、功能需求\n\n1、导出订单\n2、导入订单\n\n## 非目标\n\n- 打印', ['R1 导出订单', 'R2 导入订单']],
  ['code and struck-out text', '## Requirements\n- ~~R1 Gone~~\n- R2 Export\n\n```\nR3: no\n```', ['R2 Export']],
])('reads requirements from %s, and none from goals or non-goals', (_name, text, expected) => {
  const found = requirementsIn(`${OTHER}${text.startsWith('##') ? '' : '## Details\n\n'}${text}`);
  expect(found.map(({ id, text }) => `${id} ${text}`)).toEqual(expected);
});

test('with no section of requirements any list counts, and prose has none', () => {
  expect(requirementsIn('---\ntags:\n- a\n---\n# Notes\n\nWe want:\n\n- Export')).toEqual([
    { id: 'R1', text: 'Export' },
  ]);
  expect(requirementsIn('# Notes\n\nWe want to export orders.')).toEqual([]);
});

test('an id is found however it is spelt, unless it could mean two', () => {
  const requirements = requirementsIn('- FR-01 a\n- NFR-1 b\n- FR-10 c');
  const named = ['fr1', '10', '1', 'R7'].map((id) => requirementNamed(requirements, id)?.id);
  expect(named).toEqual(['FR-01', 'FR-10', undefined, undefined]);
});

test('colour that was pasted from a terminal hides no requirement', () => {
  expect(requirementsIn('## Requirements\n\n- R1: one\n\u001b[32m- R2: two\u001b[0m\n')).toEqual([
    { id: 'R1', text: 'one' },
    { id: 'R2', text: 'two' },
  ]);
});
