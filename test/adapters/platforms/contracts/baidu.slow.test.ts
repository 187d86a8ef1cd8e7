import { describe } from 'vitest';
import { escapeHtml } from '../../../../src/adapters/platforms/common/rich-text.js';
import { connected } from '../baidu/connected.js';
import { fakeBaidu } from '../baidu/fake/index.js';
import { asHtml } from './checkout.js';
import { forgeContract } from './forge.js';
import { platformContract } from './platform.js';
import { trackerContract } from './tracker.js';

const CHECKS = {
  none: { pipeline: { hasPipelines: false } },
  skipped: { style: { operations: [{ name: 'CodeStyle', status: 'SKIPPED' }] } },
  pending: { pipeline: { hasPipelines: true, status: 'RUNNING', changePipelines: [] } },
  green: { pipeline: { hasPipelines: true, changePipelines: [{ pipelineName: 'build', result: 'SUCCESS' }] } },
  red: { style: { operations: [{ name: 'CodeStyle', status: 'FAILED', message: 'One style problem' }] } },
};

function file(hub, { id, title, body }) {
  const card = hub.card(id, { title, detail: escapeHtml(asHtml(body)) });
  const reports = () => hub.comments.filter(({ sequence }) => sequence === card.sequence).map(({ content }) => content);
  return { isOpen: () => card.status !== '已完成', reports };
}

describe('the tracker contract', () =>
  trackerContract(async (issue, context) => {
    const { hub, tracker } = await connected(context);
    return { tracker, ...file(hub, issue) };
  }));

describe('the forge contract', () =>
  forgeContract(async (context) => {
    const { hub, box, forge } = await connected(context);
    return {
      forge,
      box,
      repository: hub.repository,
      changes: () => hub.reviews,
      setCi: (state) => Object.assign(hub, { ci: () => CHECKS[state] }),
      closeChange: () => Object.assign(hub.reviews[0], { status: 'ABANDONED' }),
      pushByHand: (files) => hub.amend(hub.reviews[0], files),
    };
  }));

describe('the platform contract', () =>
  platformContract(async (box, context) => {
    const hub = await fakeBaidu(box, context);
    box.env.PATH = hub.env.PATH;
    return {
      hub,
      flags: ['--space=calc'],
      file: (issue) => file(hub, issue),
      changes: () => hub.reviews,
      redUnless: (isFine) => Object.assign(hub, { ci: (commit) => (isFine(commit) ? CHECKS.green : CHECKS.red) }),
      writes: [
        'push',
        'push',
        'comment create',
        'api set_review_score',
        'api submit_review',
        'card update',
        'comment update',
      ],
      lockedOut: { flags: ['--space=calc'], env: { LOGGED_OUT: '1' }, says: /401.*icode-cli login/s },
    };
  }));
