import { checkout } from '../contracts/checkout.js';
import { fakeYunxiao } from './fake/index.js';

/** The adapters, on a checkout of a fake Yunxiao's repository. */
export async function connected(context, options = {}) {
  const box = checkout();
  const hub = await fakeYunxiao(box, context, options);
  return { box, hub, ...(await box.open(hub.env)) };
}
