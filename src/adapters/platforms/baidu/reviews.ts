import * as z from 'zod';
import type { Check } from '../../../domain/delivery/checks.js';
import { type Cli, text } from './cli.js';

// The published reference and a third party's adapter name several fields differently. Both are read.
const voteSchema = z.object({ value: z.number().nullish(), name: text, username: text });
const reviewSchema = z
  .object({
    status: z.enum(['NEW', 'MERGED', 'ABANDONED']),
    branch: z.string(),
    mergeable: z.boolean().nullish(),
    change_id: text,
    changeId: text,
    current_revision: text,
    revisionId: text,
    labels: z.object({ 'Code-Review': z.object({ all: z.array(voteSchema).nullish() }).nullish() }).nullish(),
  })
  .transform(({ change_id, changeId, current_revision, revisionId, labels, ...rest }) => ({
    ...rest,
    changeId: change_id ?? changeId ?? '',
    head: current_revision ?? revisionId ?? '',
    votes: labels?.['Code-Review']?.all ?? [],
  }))
  .refine(({ head, changeId }) => /^[\da-f]{40,}$/.test(head) && changeId, 'a review needs a commit and a Change-Id');
const listedSchema = z.object({
  _number: z.number().optional(),
  number: z.number().optional(),
  branch: z.string(),
  subject: text,
  change_id: text,
});
const pageSchema = z.object({ changes: z.array(listedSchema).nullish(), hasMore: z.boolean().nullish() });
const stepSchema = z.object({ name: text, status: text, message: text });
const pipelineSchema = z.object({ pipelineName: text, result: text, pipelineUrl: text });
const machineSchema = z.object({
  checks: z.array(stepSchema).nullish(),
  style: z.object({ operations: z.array(stepSchema).nullish() }).nullish(),
  pipeline: z
    .object({ hasPipelines: z.boolean().nullish(), status: text, changePipelines: z.array(pipelineSchema).nullish() })
    .nullish(),
});

export type Review = z.infer<typeof reviewSchema> & { id: string };

/** What picks out one review. */
export interface Sought {
  changeId: string;
  target: string;
  subject: string;
}

const MOST_PAGES = 100;

/** The reviews of one iCode repository. */
export class Reviews {
  constructor(
    private readonly cli: Cli,
    readonly repo: string,
  ) {}

  private async api<T>(what: string, name: string, flags: Record<string, string | number>, data: z.ZodType<T>) {
    const reply = await this.cli.call(what, `api ${name}`, { ...flags, output: 'json' }, z.object({ data }));
    return reply.data;
  }

  hasAccess(): Promise<boolean> {
    return this.api(`reach ${this.repo}`, 'check_repo_permission', { repo: this.repo }, z.boolean());
  }

  async get(id: string): Promise<Review> {
    return { id, ...(await this.api(`read review ${id}`, 'get_review_info', { 'change-number': id }, reviewSchema)) };
  }

  /** Among all that are open, or the most recently merged. */
  async find(status: 'NEW' | 'MERGED', { changeId, target, subject }: Sought): Promise<Review | null> {
    // Where the list gives no Change-Id, only reviews that start with the same word are worth a call: the card's name.
    const start = `${subject.split(' ')[0]} `;
    const mayBeIt = (each: z.infer<typeof listedSchema>) =>
      each.branch === target &&
      (each.change_id ? each.change_id === changeId : (each.subject ?? start).startsWith(start));
    for (let page = 0, seen = 0; page < (status === 'NEW' ? MOST_PAGES : 1); page++) {
      const flags = { repo: this.repo, status, 'start-from': seen };
      const { changes, hasMore } = await this.api('list reviews', 'get_repo_reviews', flags, pageSchema);
      for (const { _number, number } of (changes ?? []).filter(mayBeIt)) {
        const review = await this.get(String(_number ?? number));
        if (review.changeId === changeId) return review;
      }
      if (!hasMore || !changes?.length) break;
      seen += changes.length;
    }
    return null;
  }

  /** Of the current patch set. */
  async checks(id: string): Promise<Check[]> {
    const what = `read the machine checks of review ${id}`;
    const { checks, style, pipeline } = await this.api(
      what,
      'get_machine_check',
      { 'change-number': id },
      machineSchema,
    );
    const runs = (pipeline?.changePipelines ?? []).map((run) => ({
      name: run.pipelineName,
      status: run.result,
      message: run.pipelineUrl,
    }));
    // A pipeline that has not started is not listed yet.
    const awaited =
      pipeline?.hasPipelines && runs.length === 0 ? [{ name: 'iPipe', status: pipeline.status, message: null }] : [];
    return [...(checks ?? []), ...(style?.operations ?? []), ...runs, ...awaited].map(({ name, status, message }) => ({
      name: name ?? 'a check',
      result: status ?? 'pending',
      details: [message],
    }));
  }

  async approve(id: string): Promise<void> {
    const flags = { repo: this.repo, 'change-number': id, score: 2 };
    await this.api(`give review ${id} +2`, 'set_review_score', flags, z.unknown().optional());
  }

  async submit(id: string): Promise<void> {
    await this.api(
      `submit review ${id}`,
      'submit_review',
      { repo: this.repo, 'change-number': id },
      z.unknown().optional(),
    );
  }
}
