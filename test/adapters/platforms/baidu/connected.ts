import { checkout } from '../contracts/checkout.js';
import { fakeBaidu } from './fake/index.js';

/** The adapters, on a checkout of a fake iCode's repository. */
export async function connected(context) {
  const box = checkout();
  const hub = await fakeBaidu(box, context);
  return { box, hub, ...(await box.open(hub.env)) };
}
