import type { SplitOptions, SplitResult } from '../../client.js';
import { count, oneLine } from '../../domain/text/text.js';
import { commandLine } from './command-line.js';

function coverageLines({ requirements, uncovered }: SplitResult): string[] {
  if (requirements.length === 0) return ['The PRD has no list of requirements, so coverage was not checked.'];
  if (uncovered.length === 0) return [`Every requirement is covered (${requirements.length} found).`];
  const lines = uncovered.map(({ id, text }) => `  ${id}: ${oneLine(text, 110)}`);
  return [`No issue covers ${uncovered.length} of ${count(requirements.length, 'requirement')}:`, ...lines];
}

/** The issues in full, as a person needs them to say yes. */
export function proposalLines(proposal: SplitResult): string[] {
  const { issues } = proposal;
  const placeOf = (id: string) => `(${issues.findIndex((issue) => issue.id === id) + 1})`;
  const described = issues.flatMap(({ id, issue, title, description, criteria, dependsOn, covers }) => {
    if (issue) return [`${placeOf(id)} ${title}: exists as #${issue}`, ''];
    const details = [
      ...(description ? description.split('\n') : []),
      ...criteria.map((text) => `[ ] ${text}`),
      ...(dependsOn.length > 0 ? [`After: ${dependsOn.map(placeOf).join(', ')}`] : []),
      ...(covers.length > 0 ? [`Covers: ${covers.join(', ')}`] : []),
    ];
    return [`${placeOf(id)} ${title}`, ...details.map((line) => `    ${line}`.trimEnd()), ''];
  });
  return [...described, ...coverageLines(proposal)];
}

export function outcomeLines({ status, reason, issues, place, run }: SplitResult, options: SplitOptions): string[] {
  const created = issues.filter((issue) => issue.created);
  const made = [
    `Created ${count(created.length, 'issue')} in ${place}:`,
    ...created.map(({ issue, title }) => `  #${issue} ${title}`),
  ];
  if (status === 'needs_human') {
    return [
      'Nothing was created. Run this again with --yes to create them, which calls no agent, or with --again for another split.',
    ];
  }
  if (status === 'completed') {
    // Without these flags, the same numbers could be other issues.
    const where = { '-p': options.project, '--issue-source': options.issueSource, '--issues-dir': options.issuesDir };
    const flags = Object.entries(where).flatMap(([flag, value]) => (value ? [flag, value] : []));
    const next = `Next: ${commandLine(['batch', ...flags, ...issues.flatMap(({ issue }) => issue ?? [])])}`;
    return [...(created.length > 0 ? made : [`Nothing to create: they are all in ${place}.`]), next];
  }
  if (reason === null) return ['Run this again, without --detach, to see the issues.'];
  const advice = issues.length > 0 ? 'Run this again to create only the rest.' : `See: autoresearch logs ${run}`;
  return [...(created.length > 0 ? made : []), `Split: ${status}: ${reason}`, advice];
}
