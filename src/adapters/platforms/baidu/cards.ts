import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { nullOn } from '../common/refusal.js';
import { type Cli, text } from './cli.js';
import { sequenceOf } from './locate.js';

const personSchema = z.object({ username: text });
const cardSchema = z.object({
  sequence: z.coerce.number(),
  title: z.string(),
  detail: text,
  status: z.string(),
  isFinishedStatus: z.boolean().nullish(),
  type: z.object({ name: z.string() }),
  createdUser: personSchema.nullish(),
  lastModifiedTime: text,
  lastModifiedUser: personSchema.nullish(),
  parent: z.object({ sequence: z.coerce.number().nullish() }).nullish(),
  responsiblePeople: z.array(personSchema).nullish(),
  properties: z.array(z.object({ propertyName: text, displayValue: text })).nullish(),
});
// `pageSize` is the number of pages.
const pageSchema = z.object({ cards: z.array(cardSchema).nullish(), pageSize: z.number().nullish() });
const statusesSchema = z.object({ result: z.array(z.object({ statusName: z.string() })) });

export type Card = z.infer<typeof cardSchema>;

const DONE = ['已完成', '已关闭'];
export const CANCELLED = /取消|废弃|拒绝|cancel|reject/i;
const PAGE_SIZE = 100;
const MOST_PAGES = 100;
const NO_CARD = [404, 601];

/** The cards of one iCafe space. */
export class Cards {
  constructor(
    readonly cli: Cli,
    readonly space: string,
    private readonly doneStatus: string,
  ) {}

  isOpen({ status, isFinishedStatus }: Card): boolean {
    return !isFinishedStatus && !CANCELLED.test(status) && ![...DONE, this.doneStatus].includes(status);
  }

  /** Whether this space is in the tree of those that a person may write to. To file a card takes less. */
  async canWrite(username: string): Promise<boolean> {
    const flags = { username, permission: 'permission.write' };
    const tree = await this.cli.call(`look up the access of ${username}`, 'space tree', flags, z.unknown());
    return JSON.stringify(tree)
      .toLowerCase()
      .includes(`"prefixcode":${JSON.stringify(this.space.toLowerCase())}`);
  }

  /** The flags that name a card. */
  flagsOf(written: string) {
    return { space: this.space, sequence: sequenceOf(written, this.space) };
  }

  async get(written: string): Promise<Card> {
    const flags = this.flagsOf(written);
    const reply = await this.cli
      .call(`read issue ${flags.sequence}`, 'card get', flags, pageSchema)
      .catch(nullOn(...NO_CARD));
    const card = reply?.cards?.find(({ sequence }) => String(sequence) === flags.sequence);
    if (card) return card;
    const cause = `There is no issue ${flags.sequence} in the iCafe space ${this.space}.`;
    throw new UserError({ cause, fix: "Check the card's number and --space." });
  }

  /** Lowest number first. Filtered here, since a query cannot name a status that the space lacks. */
  async open(): Promise<Card[]> {
    const found = new Map<number, Card>();
    for (let page = 1; page <= MOST_PAGES; page++) {
      const flags = { space: this.space, page, 'max-records': PAGE_SIZE, 'show-detail': true } as const;
      const { cards, pageSize } = await this.cli.call('list the cards', 'card query', flags, pageSchema);
      for (const card of cards ?? []) found.set(card.sequence, card);
      if (!cards?.length || page >= (pageSize ?? Number.POSITIVE_INFINITY))
        return [...found.values()].filter((card) => this.isOpen(card)).sort((a, b) => a.sequence - b.sequence);
    }
    const cause = `The space ${this.space} has more cards than the ${found.size} that iCafe will list.`;
    throw new UserError({ cause, fix: 'Start its cards one at a time.' });
  }

  async close(written: string): Promise<void> {
    if (!this.isOpen(await this.get(written))) return;
    const flags = this.flagsOf(written);
    const what = `close issue ${flags.sequence}`;
    const { result } = await this.cli.call(what, 'card next-statuses', flags, statusesSchema);
    const reachable = result.map(({ statusName }) => statusName);
    const wanted = this.doneStatus ? [this.doneStatus] : DONE;
    const status = wanted.find((name) => reachable.includes(name));
    if (!status) {
      const cause = `Card ${flags.sequence} cannot go to ${wanted.join(' or ')}, only to: ${reachable.join(', ') || 'nothing'}.`;
      throw new UserError({ cause, fix: 'Move it by hand, or set ICAFE_DONE_STATUS.' });
    }
    await this.cli.call(what, 'card update', { ...flags, status }, z.unknown());
  }
}
