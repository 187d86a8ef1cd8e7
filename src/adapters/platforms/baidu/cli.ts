import { execa } from 'execa';
import which from 'which';
import * as z from 'zod';
import { TryLater, UserError } from '../../../domain/text/problems.js';
import { oneLine } from '../../../domain/text/text.js';
import type { Environment } from '../../../system/environment.js';
import { jsonIn } from '../../../system/json.js';
import { withoutRepositoryVariables } from '../../git/git.js';
import type { Surroundings } from '../common/platform.js';
import { Refusal } from '../common/refusal.js';

type Program = 'icafe-cli' | 'icode-cli';
type Flags = Record<string, string | number | true>;

const LONGEST_CALL_MS = 60_000;
const LOGGED_OUT = /unauthori[sz]ed|not logged in|please log ?in|未登录|先登录|重新登录/i;
const HTTP_STATUS = /(?<![\w/=.:-])[45]\d\d\b/;
/** iCafe answers 500 to a change of status that its workflow forbids. */
const LASTING = /流转|流程状态不存在|必填字段|unknown (flag|command)/i;
const BUSY = /try again|稍后/i;

export const text = z.string().nullish();
const verdict = z.union([z.string(), z.number()]).optional();
const envelopeSchema = z.object({ code: verdict, status: verdict, message: text });

export function findProgram(program: Program, { PATH }: Environment): string {
  const found = PATH && which.sync(program, { path: PATH, nothrow: true });
  if (found) return found;
  throw new UserError({ cause: `${program} is not on PATH.`, fix: `Install it, then run "${program} login".` });
}

/** One of Baidu's two CLIs. Their exit code 0 means only that the service answered. */
export class Cli {
  constructor(
    private readonly program: Program,
    private readonly surroundings: Surroundings,
  ) {}

  /** `what` completes "could not …". A value is joined to its flag, so that it can never be taken for another. */
  async call<T>(what: string, command: string, flags: Flags, schema: z.ZodType<T>): Promise<T> {
    const { git, env } = this.surroundings;
    const args = Object.entries(flags).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
    const { stdout, stderr, failed, shortMessage } = await execa(
      findProgram(this.program, env),
      [...command.split(' '), ...args],
      {
        cwd: git.dir,
        env: withoutRepositoryVariables(env),
        extendEnv: false,
        stdin: 'ignore',
        timeout: LONGEST_CALL_MS,
        reject: false,
      },
    );
    // A notice of a newer version may come before the JSON.
    const reply = jsonIn(stdout.slice(Math.max(stdout.search(/^\{/m), 0)));
    const envelope = envelopeSchema.safeParse(reply).data;
    const outcome = envelope?.code ?? envelope?.status;
    if (outcome === undefined) {
      throw this.failure(what, stderr.trim() || stdout.trim() || shortMessage?.split(':')[0] || 'no reply', null);
    }
    if (failed || (outcome !== 200 && outcome !== 'OK')) {
      throw this.failure(what, envelope?.message || stderr.trim() || String(outcome), Number(outcome) || 200);
    }
    const { data, error } = schema.safeParse(reply);
    if (!error) return data;
    const cause = `Could not ${what}: ${this.program}'s reply is not as expected (${oneLine(z.prettifyError(error), 200)}).`;
    throw new UserError({ cause, fix: `Compare "${this.program} ${command}" with docs/baidu.md.` });
  }

  /** The one place that tells a refusal from an outage. `code` is null where the service gave no verdict. */
  private failure(what: string, output: string, code: number | null): Error {
    const said = oneLine(output, 500);
    const cause = `Could not ${what}: ${this.program} says "${said}".`;
    const status = code ?? Number(HTTP_STATUS.exec(said)?.[0] ?? 0);
    if (LOGGED_OUT.test(said) || (code === null && status === 401))
      return new UserError({ cause, fix: `Run "${this.program} login".` });
    const isOutage = [0, 408, 429].includes(status) || (status >= 500 && status < 600) || BUSY.test(said);
    if (isOutage && !LASTING.test(said)) return new TryLater(cause);
    return new Refusal(status, said, { cause, fix: 'Check the name, your access, and the rules that apply there.' });
  }
}
