import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { nullOn } from '../common/refusal.js';
import { type Api, text } from './api.js';
import { idOf, SERIAL } from './locate.js';

export const personSchema = z.object({ id: text, name: text }).nullish();
const statusSchema = z.object({ id: z.string(), name: text, displayName: text, nameEn: text });
const fieldSchema = z.object({ fieldId: text, values: z.array(z.object({ displayValue: text })).nullish() });
const itemSchema = z.object({
  id: z.string(),
  serialNumber: z.string(),
  subject: z.string(),
  description: text,
  status: statusSchema,
  statusStageId: z.coerce.string().nullish(),
  logicalStatus: text,
  space: z.object({ id: z.string() }),
  parentId: text,
  gmtModified: z.coerce.string().nullish(),
  creator: personSchema,
  modifier: personSchema,
  labels: z.array(z.object({ name: text })).nullish(),
  customFieldValues: z.array(fieldSchema).nullish(),
});
export type Item = z.infer<typeof itemSchema>;
type Status = z.infer<typeof statusSchema>;

const DONE = ['已完成', '已关闭', 'Done', 'Closed'];
/** Finished and cancelled. A project can rename its statuses, but not these stages. */
const ENDED_STAGES = ['4', '5'];
export const CANCELLED_STAGE = '5';

const isNamed = (status: Status, wanted: string) =>
  Object.values(status).some((name) => name?.toLowerCase() === wanted.toLowerCase());

export function isOpen({ place }: Api, { status, statusStageId, logicalStatus }: Item): boolean {
  const isDone = [...DONE, place.doneStatus].some((name) => name && isNamed(status, name));
  return !isDone && !ENDED_STAGES.includes(statusStageId ?? '') && !/archived|deleted/i.test(logicalStatus ?? '');
}

function projectFor({ place }: Api, need: string): string {
  if (place.project) return encodeURIComponent(place.project);
  const fix = "Set CODEUP_PROJECT_ID to what follows /projex/project/ in the project's address.";
  throw new UserError({ cause: `Yunxiao needs a project to ${need}.`, fix });
}

/** The project's items, open or not. They come without their descriptions. */
export async function searchItems(api: Api, stages: 'open' | 'all'): Promise<Item[]> {
  // Oldest first, so that an item filed meanwhile moves no other to a page that has been read.
  const query = {
    spaceId: projectFor(api, 'list work items'),
    category: 'Req,Task,Bug',
    orderBy: 'gmtCreate',
    sort: 'asc',
  };
  const found = await api.list('list the work items', 'POST projex/workitems:search', query, itemSchema);
  return found.filter((item) => stages === 'all' || isOpen(api, item));
}

async function serialOf(api: Api, number: string): Promise<string> {
  const project = projectFor(api, `find issue ${number} by its number alone`);
  const schema = z.object({ customCode: z.string() });
  return `${(await api.call('read the project', `GET projex/projects/${project}`, {}, schema)).customCode}-${number}`;
}

/** By id, by serial number, or by the number alone. */
export async function getItem(api: Api, written: string): Promise<Item> {
  const given = idOf(written);
  const id = /^\d{1,10}$/.test(given) ? await serialOf(api, given) : given;
  const read = (key: string) =>
    api.call(`read issue ${given}`, `GET projex/workitems/${key}`, {}, itemSchema).catch(nullOn(400, 404));
  const search = async () => {
    // The reference promises only that an id is understood.
    const listed = SERIAL.test(id) && api.place.project ? await searchItems(api, 'all') : [];
    const found = listed.find(({ serialNumber }) => serialNumber === id);
    return found && read(found.id);
  };
  const item = (await read(id)) ?? (await search());
  if (item) return item;
  const fix = 'Check its serial number and CODEUP_PROJECT_ID, and that the token has access to the project.';
  throw new UserError({ cause: `There is no issue ${given} in Yunxiao.`, fix });
}

export async function markDone(api: Api, { id, serialNumber }: Item): Promise<void> {
  const what = `close issue ${serialNumber}`;
  const schema = z.object({ statuses: z.array(statusSchema) });
  const { statuses } = await api.call(what, `GET projex/workitems/${id}/workflow`, {}, schema);
  const wanted = api.place.doneStatus ? [api.place.doneStatus] : DONE;
  const [done] = wanted.flatMap((name) => statuses.filter((status) => isNamed(status, name)));
  if (!done) {
    const fix = `Set CODEUP_DONE_STATUS to one of: ${statuses.map((each) => each.displayName ?? each.name).join(', ')}.`;
    throw new UserError({ cause: `${serialNumber} has no status ${wanted.join(' or ')}.`, fix });
  }
  await api.call(what, `PUT projex/workitems/${id}`, { status: done.id }, z.unknown());
  if (isOpen(api, await getItem(api, id))) {
    throw new UserError({
      cause: `Yunxiao left ${serialNumber} open.`,
      fix: "Check the rules of the item's workflow.",
    });
  }
}
