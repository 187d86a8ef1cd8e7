import { gitlabWorld } from '../gitlab/world.js';
import { peopleContract } from './people.js';
import { watchingContract } from './watching.js';
import { adapterContracts } from './world.js';

adapterContracts(gitlabWorld);
peopleContract(gitlabWorld);
watchingContract(gitlabWorld);
