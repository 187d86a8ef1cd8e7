import type { Issue } from './issue.js';

/** Words that ask for an opinion where a reviewer needs a fact. */
const OPINION =
  /\b(better|nicer|cleaner|faster|improved?|properly|correctly|as expected|user-friendly|intuitive|robust|looks? good|works? (well|fine)|it works|etc)\b|更好|更快|美观|友好|优化|正常工作|等等/i;
/** A number, code or a quotation usually pins the opinion down. */
const ANCHOR = /[\d`"“]/;
const SHORTEST_BODY = 40;

/** Why an issue may be too vague to judge. */
export function vaguenessOf({ criteria, body }: Issue): string[] {
  if (criteria.length === 0) {
    const more = body.trim().length < SHORTEST_BODY ? ', and hardly any text' : '';
    return [`It has no acceptance criteria${more}. Add checkboxes ("- [ ] …") that a test could prove.`];
  }
  return criteria.flatMap(({ id, text }) => {
    const [word] = ANCHOR.test(text) ? [] : (OPINION.exec(text) ?? []);
    return word
      ? [`Criterion ${id} rests on "${word}". Say what can be observed: an input and its output, or a number.`]
      : [];
  });
}
