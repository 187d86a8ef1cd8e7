import { githubWorld } from '../github/world.js';
import { peopleContract } from './people.js';
import { watchingContract } from './watching.js';
import { adapterContracts } from './world.js';

adapterContracts(githubWorld);
peopleContract(githubWorld);
watchingContract(githubWorld);
