// Times one call. Whether the result is right is for the guard, check.mjs, to say.
import { sampleText } from './text.mjs';
import { topWords } from './words.mjs';

const text = sampleText(1, 4000);
const start = performance.now();
topWords(text, 10);
console.log(`time_ms: ${(performance.now() - start).toFixed(3)}`);
