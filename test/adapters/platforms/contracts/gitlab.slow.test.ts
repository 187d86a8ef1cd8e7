import { gitlabWorld } from '../gitlab/world.js';
import { deliveryContract } from './delivery.js';
import { commandContract } from './world.js';

commandContract(gitlabWorld);
deliveryContract(gitlabWorld);
