import { type CaseChange, type CaseRecord, versionsOf } from '../domain/experiment/rubric-record.js';
import { figure } from '../domain/text/text.js';
import { badge, type Content, html, section } from './html.js';

function version(label: string, { score, output, rulings }: CaseRecord): Content {
  const items = rulings.map(
    ({ question, result, reason }) =>
      html`<li>${badge(result)} ${question}${reason && html`<br><span class="reason">${reason}</span>`}</li>`,
  );
  // A browser drops the line break that follows the tag, so an output's own first one survives.
  return html`<div><h4>${label}: ${figure(score)}</h4><pre class="prose">\n${output}</pre><ul>${items}</ul></div>`;
}

/** Each case of a rubric, with the baseline's output beside the best version's. */
export function casesSection(cases: CaseChange[]): Content {
  const shown = cases.map(
    (each) => html`<h3>${each.name} ${each.isHeldOut && badge('held out')}</h3><pre class="prose">\n${each.input}</pre>
<div class="versions">${versionsOf(each).map(([label, record]) => version(label, record))}</div>`,
  );
  return section('Cases', shown);
}
