import { MOST_PIECES } from '../prd/answers.js';
import type { Requirement } from '../prd/requirements.js';
import { bullets, clip } from '../text/text.js';
import { type Attach, type Brief, quoted, section } from './frame.js';

/** What a split is asked about. */
export interface SplitMaterial {
  text: string;
  requirements: Requirement[];
  /** The issues that earlier splits of this PRD created. */
  earlier: { title: string; criteria: string[] }[];
}

const LONGEST_PRD = 200_000;

const PRD_ANSWER = `Answer with the PRD itself, in Markdown, from its "# Title" line on and with nothing after it. Write no file.
Under "## Requirements", each one is a list item such as "- **R1** …".`;

const SPLIT_ANSWER = `End with one JSON object that holds at most ${MOST_PIECES} issues, and nothing after it:
{"issues":[{"id":"a","title":"…","description":"…","criteria":["…"],"dependsOn":[],"covers":["R1"]}]}
\`dependsOn\` holds ids from this answer, and \`covers\` ids of requirements. The tracker will give the issues other numbers, so use no id in a title, description or criterion.`;

const EARLIER =
  'These exist already. Include each that the PRD still calls for, under exactly its title: it will not be created again, or changed. Whatever is new or different needs an issue with a new title.';

export function prdBrief(idea: string): Brief {
  return { sections: section('The idea', quoted('idea', idea)), answer: PRD_ANSWER };
}

export function splitBrief({ text, requirements, earlier }: SplitMaterial, attach: Attach): Brief {
  const rest = text.length > LONGEST_PRD ? `\n\nThe whole PRD is in ${attach('prd.md', text)}` : '';
  const listed = bullets(requirements.map(({ id, text }) => `${id}: ${text}`));
  const existing = bullets(earlier.map(({ title, criteria }) => [title, ...criteria].join('\n  - ')));
  return {
    sections: [
      ...section('The PRD', quoted('prd', clip(text, LONGEST_PRD)) + rest),
      ...section('Its requirements, by id', listed || 'It lists none, so leave `covers` empty.'),
      ...section('Issues from an earlier split', existing && `${EARLIER}\n\n${existing}`),
    ],
    answer: SPLIT_ANSWER,
  };
}
