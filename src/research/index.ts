export type { ResearchFlags } from './flags.js';
export { loadResearch } from './load.js';
