import { Git } from '../../../../src/adapters/git/git.js';
import { detectSource, openSource } from '../../../../src/adapters/platforms/index.js';
import { sandbox } from '../../../support/sandbox.js';

/** A user's checkout, for adapters that are called with no CLI or service. */
export function checkout() {
  const box = sandbox({ issue: null });
  const detect = (issue = null, flags = {}, more = {}) => {
    const env = { ...box.env, ...more };
    return detectSource({ git: new Git(box.dir, env), issue, flags, env });
  };
  return {
    ...box,
    detect,
    async open(more = {}) {
      const found = await detect(null, {}, more);
      const env = { ...box.env, ...more, ...found.env };
      return openSource(found.source, { git: new Git(box.dir, env), env });
    },
    /** A version of a change: one commit on main. */
    version(files, message = 'feat: a version') {
      box.git('checkout', '--quiet', '--detach', 'main');
      box.commit(files, message);
      return box.git('rev-parse', 'HEAD');
    },
  };
}

/** An issue's paragraphs and checkboxes, as a rich text editor would hold them. */
export function asHtml(markdown) {
  const item = (_, mark, text) => `<li><input type="checkbox"${mark === 'x' ? ' checked' : ''}>${text}</li>`;
  const block = (text) =>
    text.startsWith('- ') ? `<ul>${text.replace(/- \[(.)\] (.*)/g, item)}</ul>` : `<p>${text}</p>`;
  return markdown.split('\n\n').map(block).join('');
}

export const BRANCH = 'autoresearch/issue-010';

export function proposalOf(commit, changes = {}) {
  const issue = { id: '10', title: 'Add subtraction', labels: [] };
  const text = { title: 'feat: Add subtraction', body: 'The description.' };
  return {
    issue,
    branch: BRANCH,
    target: 'main',
    commit,
    replaces: [],
    change: null,
    ...text,
    draft: false,
    ...changes,
  };
}

/** Proposes a first version in a `world` that has a `box` and a `forge`, and adds what a test then does with it. */
export async function withChange(world) {
  const commit = world.box.version({ 'a.txt': 'first' });
  const { change } = await world.forge.propose(proposalOf(commit));
  return {
    ...world,
    commit,
    change,
    inspect: () => world.forge.inspect(change, commit),
    merge: () => world.forge.merge(change, { commit, target: 'main', message: 'feat: subject\n\nIssue: #10' }),
  };
}
