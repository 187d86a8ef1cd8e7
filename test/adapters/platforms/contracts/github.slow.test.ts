import { githubWorld } from '../github/world.js';
import { deliveryContract } from './delivery.js';
import { commandContract } from './world.js';

commandContract(githubWorld);
deliveryContract(githubWorld);
