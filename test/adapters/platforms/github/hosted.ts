import { sandbox } from '../../../support/sandbox.js';
import { ISSUE } from '../../../support/scenario.js';
import { fakeGitHub } from './fake/index.js';

/** A sandbox whose issue 10 is on a fake GitHub. */
export async function hosted(context, { config = {}, ...options } = {}) {
  const box = sandbox({ ...options, issue: null });
  const hub = await fakeGitHub(box, context);
  const test = `env >> ${box.folder}/gate-env; for file in test/*.js; do node $file || exit 1; done`;
  box.configure({ gates: { test }, ...config, timeouts: { ciGrace: '40ms', ciPoll: '200ms', ...config.timeouts } });
  Object.assign(box.env, hub.env);
  const gateEnv = () => box.read('../gate-env');
  return {
    box,
    hub,
    issue: hub.issue(10, { title: 'Add subtraction', body: ISSUE.replace(/^.*\n\n/, '') }),
    gateEnv,
    gated: () => gateEnv().match(/^HOME=/gm).length,
  };
}

/** Does something on GitHub the first time that CI is asked about a pull request. */
export function duringCi(hub, act) {
  const { ci } = hub;
  hub.ci = (commit) => {
    if (commit.pull) {
      hub.ci = ci;
      act(commit.pull);
    }
    return ci(commit);
  };
}
