import { describe } from 'vitest';
import { connected } from '../yunxiao/connected.js';
import { fakeYunxiao } from '../yunxiao/fake/index.js';
import { richText } from '../yunxiao/fake/projex.js';
import { asHtml } from './checkout.js';
import { checksFor, forgeContract } from './forge.js';
import { platformContract } from './platform.js';
import { trackerContract } from './tracker.js';

function runsFor(state, { file }) {
  const checks = checksFor(state, file('a.txt') === 'first');
  return { runs: checks.map(({ name, result }) => ({ name, conclusion: result === 'pending' ? null : result })) };
}

function file(hub, { id, title, body }) {
  const item = hub.item(id, { subject: title, description: richText(asHtml(body)) });
  return { isOpen: () => item.status.name !== '已完成', reports: () => item.comments.map(({ content }) => content) };
}

describe('the tracker contract', () =>
  trackerContract(
    async (issue, context) => {
      const { hub, tracker } = await connected(context);
      return { tracker, ...file(hub, issue) };
    },
    { prefix: 'CALC-', canEdit: false },
  ));

describe('the forge contract, in the region edition', () =>
  forgeContract(async (context) => {
    const { hub, box, forge } = await connected(context, { regional: true });
    return {
      forge,
      box,
      repository: hub.repository,
      changes: () => hub.requests,
      setCi: (state) => Object.assign(hub, { ci: (commit) => runsFor(state, commit) }),
      closeChange: () => Object.assign(hub.requests[0], { state: 'closed' }),
    };
  }));

describe('the platform contract', () =>
  platformContract(async (box, context) => {
    const hub = await fakeYunxiao(box, context);
    Object.assign(box.env, hub.env, { CODEUP_TOKEN: '' });
    const green = { runs: [{ name: 'style', conclusion: 'success' }] };
    const red = { runs: [{ name: 'style', conclusion: 'failure', output: { summary: 'One style problem' } }] };
    return {
      hub,
      prefix: 'CALC-',
      flags: [`--codeup-token=${hub.token}`],
      secrets: [hub.token],
      file: (issue) => file(hub, issue),
      changes: () => hub.requests,
      redUnless: (isFine) => Object.assign(hub, { ci: (commit) => (isFine(commit) ? green : red) }),
      writes: ['create', 'comment', 'merge', 'status', 'comment'],
      lockedOut: {
        flags: ['--codeup-token=wr0ng-t0ken', '--codeup-ak-secret=wr0ng-key'],
        says: /personal access token in Yunxiao.*401.*CODEUP_TOKEN/s,
      },
    };
  }));
