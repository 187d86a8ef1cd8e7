import { simpleCommands } from './shell.js';

interface Rule {
  prerequisites: string[];
  /** With the Makefile's own variables expanded. */
  recipe: string[];
}

export const MAKEFILE = /(^|\/)(GNUmakefile|[Mm]akefile|[^/]*\.mk|\.?[Jj]ustfile)$/;
const MAX_NESTING = 5;

export function parseMakefile(text: string | null): Map<string, Rule> {
  const lines = (text ?? '').replaceAll('\r', '').replaceAll('\\\n', ' ').split('\n');
  const variables = new Map([['MAKE', 'make']]);
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of lines.filter((candidate) => !/^\s*(#|$)/.test(candidate))) {
    const variable = /^(?:(?:export|override)\s+)?([\w.]+)\s*([:?+]*)=\s*([^#]*)/.exec(line);
    const heading = /^([^\s:=][^:=]*):+([^;#]*)(?:;(.*))?/.exec(line);
    if (variable) {
      const [, name = '', operator, value = ''] = variable;
      variables.set(name, `${operator === '+' ? (variables.get(name) ?? '') : ''} ${value}`.trim());
    } else if (heading) {
      current = (heading[1] ?? '')
        .trim()
        .split(/\s+/)
        .map((target) => {
          const rule = rules.get(target) ?? { prerequisites: [], recipe: [] };
          rules.set(target, rule);
          rule.prerequisites.push(heading[2] ?? '');
          if (heading[3]) rule.recipe.push(heading[3]);
          return rule;
        });
    } else if (/^\s/.test(line)) {
      for (const rule of current) rule.recipe.push(line);
    }
  }
  const expand = (words: string, depth = 0): string =>
    words.replace(/\$[({]([\w.]+)[)}]/g, (whole, name) =>
      depth < MAX_NESTING ? expand(variables.get(name) ?? whole, depth + 1) : whole,
    );
  for (const rule of rules.values()) {
    rule.prerequisites = expand(rule.prerequisites.join(' ')).split(/\s+/).filter(Boolean);
    rule.recipe = rule.recipe.map((line) => expand(line).trim().replace(/^@/, ''));
  }
  return rules;
}

/** The targets that `commands` build, with their prerequisites. */
export function targetsCalled(commands: string, rules: Map<string, Rule>): string[] {
  const targets = new Set(
    simpleCommands(commands).flatMap((words) => {
      const at = words.findIndex((word) => /^(g?make|just)$/.test(word));
      if (at < 0) return [];
      const named = words.filter(
        (word, index) => index > at && /^[a-z][^=]*$/i.test(word) && !/^-[Cf]$/.test(words[index - 1] ?? ''),
      );
      return named.length ? named : [...rules.keys()].filter((name) => !/^\.|%/.test(name)).slice(0, 1);
    }),
  );
  for (const target of targets) for (const name of rules.get(target)?.prerequisites ?? []) targets.add(name);
  return [...targets].filter((name) => rules.has(name));
}
