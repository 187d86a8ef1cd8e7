import { expect, test } from 'vitest';
import { handoverAnswer } from '../../../src/domain/loop/handover.js';

const read = (text) => JSON.parse(JSON.stringify(handoverAnswer.read(text).value));

test.for([
  ['Did it.\n\nIt is in sub.js.', { note: 'It is in sub.js.' }],
  ['Thinking.\n\nAdded sub.\n{"usage":{"costUsd":1}}\n', { note: 'Added sub.' }],
  ['', { note: '' }],
  ['The config is now {"name":"calc"}', { note: 'The config is now {"name":"calc"}' }],
  ['It prints {"summary":"x"} at the end.', { note: 'It prints {"summary":"x"} at the end.' }],
  ['{"outcome":"question","summary":"Which?"}\n{"usage":{"costUsd":1}}', { outcome: 'question', note: 'Which?' }],
  ['{"outcome":"question","summary":"Which?"}\nThanks.', { outcome: 'question', note: 'Which?' }],
  ['Tabs or spaces?\n\n```json\n{"outcome": "question"}\n```', { outcome: 'question', note: 'Tabs or spaces?' }],
  ['{"outcome":"Question","question":"Which?"}', { outcome: 'question', note: 'Which?' }],
  ['{"outcome":"already_done"}', { outcome: 'already-done', note: '' }],
  ['{"outcome":"finished","summary":"Done."}', { note: 'Done.' }],
  ['{"summary":3,"commit":null,"decisions":7}', { note: '' }],
  ['Did it.\n{"commit":"WIP: add sub\\n\\nA body."}', { note: 'Did it.', subject: 'add sub' }],
  ['{"commit":"1a2b3c4d"}', { note: '' }],
  ['{"decisions":"Two spaces."}', { note: '', decisions: ['Two spaces.'] }],
  [
    '{"decisions":[{"what":"indent","choice":"tabs"},"",4,"No tabs."]}',
    { note: '', decisions: ['indent: tabs', 'No tabs.'] },
  ],
])("a writer's answer is read: %s", ([text, expected]) => expect(read(text)).toEqual(expected));
