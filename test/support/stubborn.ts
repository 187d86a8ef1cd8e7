import { SOLUTION } from './scenario.js';

// A detached child has a session of its own, and this one's parent is gone at once. Its pid goes to `child`.
const CHILD = `process.on('SIGTERM', () => {}); fs.writeFileSync(process.env.SCRIPT_DIR + '/child', String(process.pid)); setInterval(() => {}, 1000)`;
const DETACH = `child_process.spawn(process.execPath, ['-e', process.argv[1]], { detached: true, stdio: 'ignore' }).unref()`;

/** An agent's action: it ignores SIGTERM and never ends, and so does a detached child. */
export const STUBBORN = {
  write: SOLUTION,
  ignoreSigterm: true,
  sh: `node -e "${DETACH}" "${CHILD}"`,
  waitFor: 'never',
};
