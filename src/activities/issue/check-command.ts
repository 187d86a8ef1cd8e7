// `autoresearch check` for agents, who may have neither the command on their PATH nor the owner's config in their checkout.
import { existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import * as shlex from 'shlex';
import { mayScroll } from '../../domain/evidence/ui.js';
import type { Background } from '../../domain/prompts/issue-briefs.js';
import { type AgentSettings, foldersOf } from '../../domain/run/settings.js';
import { agentsPlace, type CheckTerms, HANDOUT_VARIABLE, type Handout } from '../../runs/check-places.js';
import type { Environment } from '../../system/environment.js';
import { writeAtomically } from '../../system/files.js';
import { packagePath } from '../../system/package-path.js';
import { withheldFrom } from '../run/confine.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { type IssueContext, issueOf } from './context.js';

const shimOf = ({ folder }: RunContext) => join(folder.dir, 'bin/autoresearch');

/** What an agent that writes code types to have its work checked. It has the whole path, since a login shell resets PATH. */
export function checkCommandFor(context: RunContext): string {
  return `${shlex.quote(shimOf(context))} check`;
}

/** The last agent may have put a link in its place, which the sandbox would then open to the next. */
function ensureFolder(dir: string): void {
  if (lstatSync(dir, { throwIfNoEntry: false })?.isDirectory()) return;
  rmSync(dir, { force: true });
  mkdirSync(dir, { recursive: true });
}

function termsOf(context: IssueContext, background: Background, guidance: string[]): Omit<CheckTerms, 'withheld'> {
  const { settings } = context.request;
  const { gates, reached = [] } = workspaceOf(context);
  return {
    // The agent is confined already, and a sandbox may not start inside another.
    settings: { ...settings, agents: [], sandbox: { mode: 'off', write: [], passEnv: [] } },
    base: background.base,
    gates: { ...background.gates, ...gates },
    reached,
    issueFlows: issueOf(context).flows ?? [],
    agentFlows: background.flows,
    wantsUi: background.wantsUi,
    mayScroll: mayScroll(settings.ui, issueOf(context), guidance),
  };
}

/** For `Question.equip`. It only writes two small files: the checkout is made by the first check. */
export function checkTool(context: IssueContext, background: Background, guidance: string[]) {
  return (env: Environment, agent: AgentSettings) => {
    const { folder, request } = context;
    const [shim, file, place] = [shimOf(context), join(folder.dir, 'check.json'), agentsPlace(folder)];
    const { login } = request.settings.ui;
    const savedLogin =
      typeof login === 'string' && !existsSync(join(folder.work, foldersOf(request.settings).config, login))
        ? [login]
        : [];
    const terms = {
      ...termsOf(context, background, guidance),
      withheld: [...withheldFrom(context, env, agent), ...savedLogin],
    };
    const writable = [place.dir, place.results];
    for (const dir of [dirname(shim), ...writable]) ensureFolder(dir);
    writeAtomically(file, JSON.stringify({ work: folder.work, issue: request.issue, place, terms } satisfies Handout));
    const program = shlex.join([process.execPath, packagePath('bin/autoresearch.js')]);
    writeAtomically(shim, `#!/bin/sh\nexport ${HANDOUT_VARIABLE}=${shlex.quote(file)}\nexec ${program} "$@"\n`, 0o700);
    return { env: { [HANDOUT_VARIABLE]: file, PATH: [dirname(shim), env.PATH].join(delimiter) }, writable };
  };
}
