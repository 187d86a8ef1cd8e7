import { isWide } from '../../../support/breadth.js';
import { gitlabWorld } from '../gitlab/world.js';
import { deliveryContract } from './delivery.js';
import { commandContract } from './world.js';

commandContract(gitlabWorld);
if (isWide) deliveryContract(gitlabWorld);
