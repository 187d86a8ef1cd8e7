import { gitlabWorld } from '../gitlab/world.js';
import { peopleContract } from './people.js';
import { adapterContracts } from './world.js';

adapterContracts(gitlabWorld);
peopleContract(gitlabWorld);
