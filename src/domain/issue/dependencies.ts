import { canonicalId } from './issue.js';

/** The name of a section, field or front matter key that lists dependencies. */
export const DEPENDENCIES =
  /^(?:dependenc(?:y|ies)|deps|depends(?:[ _-]?on)?|blocked[ _-]?by|blockers|prerequisites?|requires|(?:前置)?依赖(?:项|于|关系|任务)?|前置(?:任务|条件))$/i;

const STANDARD = /^(?:UTF|SHA|ISO|RFC|CVE|CWE|PEP|AES|RSA|HTTP|TLS|IEEE|ECMA|ES|GPT|JDK|GPL)-/;
const ADDRESS =
  /(?:\[[^\]\n]{0,200}\]\(|<)?https?:\/\/([\w.:-]+(?:\/[\w.][\w.-]*){2,8})(?:\/-)?\/(?:issues|pulls?|work_items)\/(\d+)[\w#/?=-]*[)>]?/g;
const LINKED = /(?<![\w./:-])(?:[\w.:-]{1,100}\/)?(?:[\w.-]{1,100}\/){1,7}[\w.-]{1,100}#\d+\b/g;
// `#3b82f6` is a colour.
const REFERENCE =
  /(?<![\w/-])(?:(?:[#＃]|(?:[Ii]ssues?|ISSUE|local|Local)[ -]?#?|LOCAL-)(\d+)|([A-Z][A-Z\d]+-\d+))(?!\w|\.\d)/g;
const PHRASE =
  /(?:\b(?:depends?|dependent|depending) (?:up)?on|\bdepends-on|\bblocked[ -](?:by|on)|\bdependenc(?:y|ies)|\bprerequisites?|\brequires|依赖(?:于|项|关系|任务)?|阻塞于|前置(?:任务|条件))[\s*:：|]*/gi;
const NEGATION = /(?:\b(?:not|never|no|no longer)\s+|n['’]t\s+|不再?|无|没有|被)$/i;
const NOTHING = /^(?:none|no|nothing|n\/a)\b|^(?:无|暂无|没有)/i;
const OTHER_RELATION =
  /\b(?:blocks|blocking|unblocks|relate[sd]|see|unlike|but|not|fixes|closes|(?:required|needed) by)\b|被依赖|不依赖|相关|参见|参考|[.!?](?:\s|$)|。/i;
const BARE_NUMBERS = /^#?\d+(?:(?:[\s,，、;&]|and|和)+#?\d+)*(?=\s*(?:$|[.。](?!\d)|[(（]))/;

/** Addresses of issues and pull requests, also as the targets of links, become `host/owner/repo#3`. */
export const withoutAddresses = (text: string) => text.replace(ADDRESS, '$1#$2');

export const isLinked = (reference: string) => reference.includes('/');

/** The issues that a value names, where it is known to list dependencies: `#3, #5`, `LOCAL-003`, `3 and 5`. */
export function referencesIn(value: string): string[] {
  const text = withoutAddresses(value)
    .replace(/^\[[ xX]\]|^\[|\]$/g, '')
    .trim();
  if (NOTHING.test(text)) return [];
  const bare = BARE_NUMBERS.exec(text)?.[0].match(/\d+/g) ?? [];
  // Issues named in an aside, or after "see" or "blocks", need not come first.
  const [listed = ''] = text
    .replace(/[(（][^()（）]*[)）]/g, (aside) => (/^.#\d+.$/.test(aside) ? aside : ''))
    .split(OTHER_RELATION);
  const named = [...listed.matchAll(REFERENCE)].map(([, number, key]) => number ?? key ?? '');
  const own = [...bare, ...named].filter((id) => !STANDARD.test(id)).map(canonicalId);
  return [...own, ...(listed.match(LINKED) ?? [])];
}

/** The issues that a line of prose says must come first: "Depends on #3", but not "depends on 3 services". */
export function dependenciesStatedIn(line: string): string[] {
  return [...line.matchAll(PHRASE)].flatMap(({ 0: phrase, index }, nth, all) => {
    const before = line.slice(Math.max(0, index - 20), index);
    // "#9 depends on #3" is about issue 9.
    if (NEGATION.test(before) || (/#\d+ (?:is )?$/.test(before) && !/[:：]/.test(phrase))) return [];
    const rest = line.slice(index + phrase.length, Math.min(index + 1000, all[nth + 2]?.index ?? line.length));
    const isList =
      rest.search(REFERENCE) === 0 || rest.search(LINKED) === 0 || (index === 0 && BARE_NUMBERS.test(rest));
    return isList ? referencesIn(rest) : [];
  });
}
