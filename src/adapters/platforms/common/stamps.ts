import { digest } from '../../../system/digest.js';

const LOOK_AGAIN_MS = 5 * 60_000;

/** From all that is listed of an issue, since a service's times may be whole seconds. */
export const stampOf = (listed: object) => digest(JSON.stringify(listed), 16);

/** For a service whose list may show no sign of a new comment. This one also changes every five minutes. */
export const expiringStampOf = (listed: object) => stampOf([listed, Math.floor(Date.now() / LOOK_AGAIN_MS)]);
