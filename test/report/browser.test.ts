import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BLANK_REPORT } from '../../src/domain/evidence/gate.js';
import { evidenceOf, provenTestsOf } from '../../src/domain/evidence/summary.js';
import { reportOf } from './seen.js';

const folder = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'pictures-'));

/** Only a PNG's head is read. */
function picture(name, bytes = 30) {
  const head = Buffer.from('89504e470d0a1a0a0000000d494844520000050000000320', 'hex');
  writeFileSync(join(folder, name), Buffer.concat([head, Buffer.alloc(bytes, name)]));
  return join(folder, name);
}

const lookAt = (screenshots, more = {}) => ({ state: 'passed', why: null, screenshots, ...more });
const captionsOf = (report) => [...report.matchAll(/<figcaption>(.*?)</g)].map(([, caption]) => caption);
const copiesIn = (report) => report.split('data:image/png').length - 1;

test('each picture is embedded once, up to a limit, and one that is gone or from 0.1.0 breaks nothing', () => {
  const [a, b] = [picture('a', 8e6), picture('b')];
  const report = reportOf([
    lookAt([
      { name: 'page /', viewport: 'desktop', path: a, before: b },
      { name: 'page /', viewport: 'phone', path: b, before: b },
      { name: 'page /big', viewport: 'desktop', path: picture('c', 8e6), before: join(folder, 'gone') },
      { name: 'page /old', path: a },
    ]),
  ]);
  expect(captionsOf(report)).toEqual([
    'desktop, before',
    'desktop, after',
    'phone, unchanged',
    'desktop, before',
    'desktop, after',
    'after',
  ]);
  expect(copiesIn(report)).toBe(2);
  expect([...report.matchAll(/"absent">(.*?)</g)].map(([, why]) => why)).toEqual([
    'This picture is no longer on this machine.',
    'Left out: a report holds up to 15 MB of pictures.',
  ]);
});

test('a run that did not complete also shows its last failed look', () => {
  const flows = [{ name: 'clear', source: 'issue', result: 'failed', why: 'It threw.', steps: [{ click: 'Clear' }] }];
  const looks = [
    lookAt([{ name: 'page /', path: picture('d') }]),
    lookAt([{ name: 'flow clear', path: picture('e') }], { state: 'failed', flows }),
  ];
  expect(reportOf(looks)).toMatch(
    /round 2, whose work was not kept.*flow clear.*from the issue.*click: Clear.*It threw.*data:image/s,
  );
  expect(copiesIn(reportOf(looks, { status: 'completed' }))).toBe(1);
});

test("a probe's flow is among the flows, the pictures and the proof", () => {
  const flow = { name: 'twice', source: 'probe', result: 'proof', why: null };
  const screenshots = [{ name: 'flow twice', viewport: 'phone', path: picture('f') }];
  const played = { flow: { ...flow, steps: [{ click: 'Again' }] }, screenshots };
  const probes = [{ file: 'flow twice', content: '', result: 'passed', detail: '', played }];
  const judged = { gate: { ...BLANK_REPORT, ui: lookAt([{ name: 'page /', path: '/p.png' }]) }, review: { probes } };
  expect(evidenceOf(judged)).toEqual({
    proof: [{ test: 'flow twice', weak: false }],
    doubts: [],
    probes: [{ file: 'flow twice', result: 'passed', detail: '' }],
    flows: [flow],
    pictures: [
      { name: 'page /', viewport: null, path: '/p.png', before: null },
      { ...screenshots[0], before: null },
    ],
  });
  expect(provenTestsOf(judged)).toBe(1);
  expect(reportOf([judged.gate.ui], { probes })).toMatch(/<h3>flow twice.*click: Again.*phone, after/s);
});
