export const FILES = {
  results: 'autoresearch-results.tsv',
  journal: 'research_log.md',
  handoff: 'HANDOFF.md',
  report: 'final_report.md',
  chart: 'progress.svg',
};

export const LOG_FILES: string[] = Object.values(FILES);
