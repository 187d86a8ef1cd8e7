import { type FileChange, fileName, folderOf, type Side } from './change.js';
import { MAKEFILE, parseMakefile, targetsCalled } from './makefile.js';
import { scriptsCalled, scriptsOf } from './package-scripts.js';
import { executedFiles } from './shell.js';

/** All that is known to run when the gates do. */
export interface Reach {
  commands: string;
  /** Package scripts and Makefile targets, by the path of the file that defines them. */
  names: Map<string, string[]>;
  /** True when a gate goes through a file that cannot be seen, so that any tool may be behind it. */
  isOpaque: boolean;
}

const WORKSPACE_RUN = /\b(workspaces?|turbo|lerna|nx)\b|\s(-r|-ws?|--recursive|--filter)\b/;

export const isShellScript = (path: string, text: string) => /\.(ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(text);

export function isExecuted(path: string, commands: string): boolean {
  // A script is often named through a variable, or from a folder that the command has moved to.
  return executedFiles(commands).some((file) => {
    const known = file.replace(/^.*\$[^/]*\//, '');
    return path === known || (path.endsWith(`/${known}`) && (known !== file || /\bcd /.test(commands)));
  });
}

function follow(path: string, text: string, commands: string): { names: string[]; bodies: string[] } {
  const folder = folderOf(path);
  const isInReach = !folder || commands.includes(folder);
  if (fileName(path) === 'package.json' && (isInReach || WORKSPACE_RUN.test(commands))) {
    const scripts = scriptsOf(text);
    const names = scriptsCalled(commands, scripts);
    return { names, bodies: names.flatMap((name) => scripts.get(name) ?? []) };
  }
  if (MAKEFILE.test(path) && (isInReach || path.endsWith('.mk'))) {
    const rules = parseMakefile(text);
    const names = targetsCalled(commands, rules);
    return { names, bodies: names.flatMap((name) => rules.get(name)?.recipe ?? []) };
  }
  return { names: [], bodies: isShellScript(path, text) && isExecuted(path, commands) ? [text] : [] };
}

/** Follows the gate commands through package scripts, Makefile targets and shell scripts, on one side of the change. */
export function reachOf(gates: string[], manifest: string | null, changes: FileChange[], side: Side): Reach {
  const files = new Map([['package.json', manifest ?? '']]);
  for (const change of changes) files.set(change.path, change[side] ?? '');
  const commands = new Set(gates);
  const names = new Map<string, string[]>();
  for (let known = 0; known < commands.size; ) {
    known = commands.size;
    const script = [...commands].join('\n');
    for (const [path, text] of files) {
      const found = follow(path, text, script);
      names.set(path, [...new Set(found.names)]);
      for (const body of found.bodies) commands.add(body);
    }
  }
  const script = [...commands].join('\n');
  const usesTaskRunner = /\b(g?make|just|tox|nox|task|hatch)\b/.test(script) || WORKSPACE_RUN.test(script);
  const isOpaque = usesTaskRunner || executedFiles(script).some((file) => /\.sh$|^(scripts?|\.?ci)\//.test(file));
  return { commands: script, names, isOpaque };
}
