import type { Flow } from '../../domain/ui/flow.js';
import type { Look } from '../../domain/ui/look.js';
import type { RunContext } from '../run/context.js';

export interface LookInput {
  step: string;
  /** With names that differ. */
  flows: Flow[];
  /** No page and no test page is opened. */
  onlyFlows?: boolean;
}

/** Has a browser look at the gates' checkout as it is, as the job `step`. Pictures go to the run's attachments. */
export declare function lookAtApp(context: RunContext, input: LookInput): Promise<Look>;

/** Why no browser can look at any tree, with the fix. Null when one starts in the sandbox, and the login's variables are set. */
export declare function obstacleToLooking(context: RunContext, step: string): Promise<string | null>;

/** Whether the checkout `dir` holds something that surely serves web pages, and a browser is installed. */
export declare function canShowPages(context: RunContext, dir: string): boolean;
