// An issue can be edited by its author, who may be anyone, and by people with write access.
import type { Issue } from '../../../domain/issue/issue.js';
import { oneLine } from '../../../domain/text/text.js';
import { visibleTitle } from '../../../domain/text/visible.js';
import { digest } from '../../../system/digest.js';
import type { Comment, Deed, Filed, IssueHost, Labelling } from './issue-host.js';
import { isMarked, readOwnComment } from './own-comment.js';
import { askingOnce, hasLabel } from './tracker.js';

const MOST_SEALS = 20;

const last = (deeds: Deed[], kind: Deed['kind']) => deeds.findLast((deed) => deed.kind === kind);
const labellingsIn = (deeds: Deed[]) => deeds.flatMap((deed) => (deed.kind === 'label' ? deed : []));
const labellingsWith = (label: string, deeds: Deed[]) =>
  labellingsIn(deeds).filter((deed) => hasLabel([deed.label], label));

/**
 * On a forge that hides edits, any update may have been one. So before we write our comment, which is an update too,
 * we note in it which text each label was put on.
 */
const sealOf = ({ id }: Labelling, { body }: Filed) => digest(`${id} ${body}`, 32);

/** Whose word counts. It asks once for each person, so make one for each verb. */
export function trustIn(host: IssueHost) {
  const isWriter = askingOnce((login) => host.canWrite(login));
  const historyOf = async (id: string) => (await host.historyOf(id)).toSorted((a, b) => a.at - b.at);
  let login: Promise<string> | undefined;

  /** Anyone can type the mark, and write access would let us overwrite their comment. */
  const ownComment = async (id: string): Promise<Comment | undefined> => {
    const marked = (await host.commentsOn(id)).filter(({ body }) => isMarked(body));
    if (marked.length > 0) login ??= host.login();
    const own = await login;
    return marked.find(({ author }) => author === own);
  };

  const isSealed = async (filed: Filed, labelling: Labelling) =>
    host.hidesEdits && readOwnComment((await ownComment(filed.id))?.body).seals.includes(sealOf(labelling, filed));

  /** A writer has put the label on, and no stranger has changed the text since. */
  const isVouched = async (filed: Filed, label: string): Promise<boolean> => {
    if (!hasLabel(filed.labels, label)) return false;
    const deeds = await historyOf(filed.id);
    const labelled = labellingsWith(label, deeds).at(-1);
    if (!labelled || !(await isWriter(labelled.by))) return false;
    for (const edit of [last(deeds, 'title'), last(deeds, 'body')]) {
      if (!edit || edit.at < labelled.at || (await isWriter(edit.by)) || (await isWriter(filed.author))) continue;
      if (edit.kind === 'title' || !(await isSealed(filed, labelled))) return false;
    }
    return true;
  };

  return {
    isWriter,
    isVouched,
    ownComment,

    /** A label vouches only where it is asked for. */
    isOffered: async (filed: Filed, label: string | null) =>
      (await isWriter(filed.author)) || (label !== null && (await isVouched(filed, label))),

    async labellingOf(id: string, label: string): Promise<string | null> {
      for (const deed of labellingsWith(label, await historyOf(id)).reverse())
        if (await isWriter(deed.by)) return String(deed.id);
      return null;
    },

    /** For our comment, given those that it has. */
    async sealsFor(id: string, known: string[]): Promise<string[]> {
      if (!host.hidesEdits) return [];
      // In this order, an edit between the two is seen by the second.
      const filed = await host.get(id);
      if (await isWriter(filed.author)) return [];
      const deeds = await historyOf(id);
      const editedAt = last(deeds, 'body')?.at ?? 0;
      const fresh = labellingsIn(deeds).filter(({ at }) => at > editedAt);
      return [...new Set([...known, ...fresh.map((deed) => sealOf(deed, filed))])].slice(-MOST_SEALS);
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
