export { RESEARCH_FLAGS, type ResearchFlags } from './flags.js';
export { loadResearch } from './load.js';
