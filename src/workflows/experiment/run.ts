import type { ExperimentRequest, Lab } from '../../domain/experiment/lab.js';
import type { ExperimentView } from '../../domain/experiment/view.js';
import type { ExperimentEvent } from '../../domain/state/experiment.js';
import type { Run } from '../run/run.js';

export type ExperimentRun = Run<ExperimentRequest, ExperimentView, Lab, ExperimentEvent>;
