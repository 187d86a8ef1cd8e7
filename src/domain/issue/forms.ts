// What an issue form adds to the text that its author typed.
import { isMap, isSeq, parseDocument, visit } from 'yaml';
import { oneLine } from '../text/text.js';

/** What an author vouches for before filing. "I can log in" is a criterion. */
const ATTESTATION =
  /^(?:yes,? )?I(?:['’](?:ve|m|d)| have| am| would)?(?: (?:already|also|carefully))? (?:searched|looked|checked|read|reviewed|agree|accept(?= the)|confirm(?= (?:that|this|I)\b)|confirmed|understand|acknowledge|verified|tried|tested|reproduced|using|running|willing|interested|like to (?:work|submit|contribute|help|implement)|(?:can|could) (?:reproduce|contribute|submit an? (?:PR|pull|patch|fix)))\b|^我(?:已经?)?(?:搜索|检索|阅读|确认|同意|愿意|查看|查阅)/i;
/** The heading of a section in which every box is the author's own. */
export const CRITERIA_HEADING = /acceptance|criteria|done when|definition of done|验收/i;
const UNANSWERED = /^### [^\n]*\n\s*_No response_[ \t]*(?:\n+|$)/gm;

/** Markup aside, as a form's label may hold a link. */
const plain = (label: string) => oneLine(label.replace(/[*_`]/g, '')).toLowerCase();

export const withoutUnanswered = (body: string) => body.replace(UNANSWERED, '').trimEnd();

/** Whether a text may have come from a form with tick boxes. */
export const mayHaveFormBoxes = (body: string) => /^### /m.test(body) && /^- \[[ xX]\] /m.test(body);

/** The labels of the tick boxes in a form's YAML. */
export function boxesOfForm(form: string): string[] {
  const labels: string[] = [];
  visit(parseDocument(form), {
    Map(_, field) {
      const options = field.get('type') === 'checkboxes' && field.getIn(['attributes', 'options']);
      if (isSeq(options)) labels.push(...options.items.filter(isMap).map((option) => String(option.get('label'))));
    },
  });
  return labels;
}

/** `boxes` are those of the repository's forms. An organisation's forms lie elsewhere, so the wording counts too. */
export function isFormBox(text: string, boxes: string[]): boolean {
  return ATTESTATION.test(plain(text)) || boxes.some((label) => plain(label) === plain(text));
}
