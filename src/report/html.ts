/** Markup that is safe as it is. Everything else is escaped on its way into a template. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | null | undefined | false | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === null || content === undefined || content === false) return '';
  return String(content).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part + render(values[index])).join(''));
}

export function section(heading: string, body: Content): Content {
  return render(body) !== '' && html`<section><h2>${heading}</h2>${body}</section>`;
}

/** Only a long cell may break inside a word. Otherwise a browser squeezes short columns to a letter a line. */
const LONGEST_WHOLE = 24;

function cellOf(content: Content, heading = ''): Html {
  const isLong = render(content).replace(/<[^>]*>/g, '').length > LONGEST_WHOLE;
  return html`<td data-heading="${heading}" class="${isLong && 'long'}">${content}</td>`;
}

/** On a narrow screen, each row of a table with more than two columns becomes a list. */
export function table(headings: string[], rows: Content[][]): Content {
  const head = headings.map((heading) => html`<th>${heading}</th>`);
  const body = rows.map((cells) => html`<tr>${cells.map((cell, index) => cellOf(cell, headings[index]))}</tr>`);
  return (
    rows.length > 0 &&
    html`<table class="${headings.length > 2 && 'stacks'}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`
  );
}

const GOOD = ['completed', 'passed', 'proof', 'met', 'keep', 'clear'];
const BAD = ['failed', 'blocked', 'aborted', 'not met', 'crash', 'fatal', 'serious', 'vetoed'];

export function badge(word: string): Html {
  const tone = GOOD.includes(word) ? 'good' : BAD.includes(word) ? 'bad' : 'plain';
  return html`<span class="badge ${tone}">${word}</span>`;
}

export function link(url: string | null): Content {
  return url && /^https?:\/\//.test(url) ? html`<a href="${url}">${url}</a>` : url;
}
