import type { Prerequisite } from '../../domain/prompts/prerequisite-briefs.js';
import { foldersOf } from '../../domain/run/settings.js';
import { oneLine } from '../../domain/text/text.js';
import { readStandings } from '../../runs/standings.js';
import { readRecord, remembered } from '../../system/files.js';
import { type IssueContext, issueOf, sourceOf } from './context.js';

const MOST_DESCRIBED = 20;
const MOST_NOTES = 8;

const recordOf = ({ folder }: IssueContext) => folder.evidence('prerequisites');

async function describe(context: IssueContext, id: string): Promise<Prerequisite[]> {
  const { repository, request } = context;
  const standings = await readStandings(repository, foldersOf(request.settings).project, id);
  const { view, carry } = standings.find((each) => each.view.source === request.source.kind) ?? {};
  const title = view?.title ?? (await (await sourceOf(context)).tracker.read(id).catch(() => null))?.title;
  const notes = [...(carry?.account.slice(-MOST_NOTES) ?? []), ...(carry?.decisions?.slice(-MOST_NOTES) ?? [])];
  return title ? [{ id, title: oneLine(title, 200), notes }] : [];
}

/** Saves each prerequisite's title and hand-over notes for this run's prompts. */
export async function notePrerequisites(context: IssueContext): Promise<void> {
  const ids = issueOf(context).dependencies.slice(0, MOST_DESCRIBED);
  if (ids.length === 0) return;
  await remembered(recordOf(context), async () => (await Promise.all(ids.map((id) => describe(context, id)))).flat());
}

export function prerequisitesOf(context: IssueContext): Prerequisite[] {
  return readRecord<Prerequisite[]>(recordOf(context)) ?? [];
}
