// An issue can be edited by its author, who may be anyone, and by people with write access.
import type { Issue } from '../../../domain/issue/issue.js';
import { oneLine } from '../../../domain/text/text.js';
import { visibleTitle } from '../../../domain/text/visible.js';
import type { Deed, Filed, IssueHost } from './issue-host.js';
import { askingOnce, hasLabel } from './tracker.js';

/** Whose word counts. It asks once for each person, so make one for each verb. */
export function trustIn(host: IssueHost) {
  const isWriter = askingOnce((login) => host.canWrite(login));
  const historyOf = async (id: string) => (await host.historyOf(id)).sort((a, b) => a.at - b.at);
  const last = (deeds: Deed[], kind: Deed['kind']) => deeds.findLast((deed) => deed.kind === kind);
  return {
    isWriter,

    /** A label vouches only where it is asked for, and only for the text that it was put on. */
    async isOffered({ id, author, labels }: Filed, label: string | null): Promise<boolean> {
      if (await isWriter(author)) return true;
      if (label === null || !hasLabel(labels, label)) return false;
      const deeds = await historyOf(id);
      const labelled = deeds.findLast((deed) => deed.kind === 'label' && hasLabel([deed.label], label));
      if (!labelled || !(await isWriter(labelled.by))) return false;
      for (const edit of [last(deeds, 'title'), last(deeds, 'body')])
        if (edit && edit.at >= labelled.at && !(await isWriter(edit.by))) return false;
      return true;
    },

    /** The title and description as they are now, but each as it was `known` where a stranger has edited it since. */
    async textOf({ id, author, title, body }: Filed, known: Issue) {
      const [isRetitled, isRewritten] = [oneLine(visibleTitle(title)) !== known.title, body !== known.description];
      if (!(isRetitled || isRewritten) || (await isWriter(author))) return { title, body };
      const deeds = await historyOf(id);
      return {
        title: !isRetitled || (await isWriter(last(deeds, 'title')?.by)) ? title : known.title,
        body: !isRewritten || (await isWriter(last(deeds, 'body')?.by)) ? body : (known.description ?? null),
      };
    },
  };
}
