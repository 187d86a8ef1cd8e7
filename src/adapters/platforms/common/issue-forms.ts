import { boxesOfForm } from '../../../domain/issue/forms.js';
import { entriesOf, type Git } from '../../git/git.js';

const FORM = /^\.(github|gitea|forgejo)\/issue_template\/[^/]+\.ya?ml$/i;

/** The labels of the tick boxes in the repository's issue forms. */
export async function formBoxesIn(git: Git): Promise<string[]> {
  const folders = ['.github', '.gitea', '.forgejo'];
  const listed = await git.ask(['ls-tree', '-r', '-z', '--name-only', '--full-tree', 'HEAD', '--', ...folders]);
  const forms = entriesOf(listed ?? '').filter((path) => FORM.test(path));
  const texts = await Promise.all(forms.map((path) => git.ask(['cat-file', 'blob', `HEAD:${path}`])));
  return texts.flatMap((text) => boxesOfForm(text ?? ''));
}
