// What agents are given of the UI gate.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { visualCriteria } from '../../domain/evidence/ui.js';
import type { UiMaterial } from '../../domain/prompts/ui-briefs.js';
import { foldersOf } from '../../domain/run/settings.js';
import type { UiReport } from '../../domain/ui/report.js';
import { userDirOf } from '../../runs/project.js';
import { writeAtomically } from '../../system/files.js';
import { type IssueContext, issueOf } from './context.js';
import { canShowBase, flowsFor, type UiWanted } from './ui-gate.js';

const MOST_IMAGES = 16;

/** Copied once from the user's checkout, since an agent could change those in its checkout. */
function attachDesigns({ folder, request }: IssueContext): string[] {
  return request.settings.ui.designs.flatMap((path, index) => {
    const source = join(userDirOf(request, foldersOf(request.settings).config), path);
    const copy = join(folder.attachments, `design-${index + 1}-${basename(path).replaceAll(',', '')}`);
    if (!existsSync(copy) && existsSync(source)) writeAtomically(copy, readFileSync(source));
    return existsSync(copy) ? [copy] : [];
  });
}

/** Null where the UI gate is off and no flow would turn it on, so that agents hear nothing of it. */
export function uiMaterial(context: IssueContext, wanted: UiWanted): UiMaterial | null {
  const settings = context.request.settings.ui;
  const flows = flowsFor(context, wanted);
  if (flows)
    return { settings, flows, criteria: visualCriteria(settings, issueOf(context)), designs: attachDesigns(context) };
  return canShowBase(context) ? { settings, flows: null, criteria: [], designs: [] } : null;
}

/** For a CLI that takes images with its prompt: first the pictures that the change has altered, each after its base's. */
export function picturesToAttach({ screenshots }: UiReport): string[] {
  const altered = screenshots.flatMap(({ path, before, isUnchanged }) =>
    isUnchanged ? [] : [before ?? [], path].flat(),
  );
  const others = screenshots.flatMap(({ path, isUnchanged }) => (isUnchanged ? path : []));
  return [...altered, ...others].slice(0, MOST_IMAGES);
}
