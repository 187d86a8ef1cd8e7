import { NESTING, type TestResult } from '../../domain/evidence/test-result.js';
import type { Sources } from './sources.js';
import { parseXml, type XmlElement } from './xml.js';

/** What a test takes from the suites around it. */
interface Scope {
  suites: string[];
  file?: string;
}

const CLASS_NAME = /^(?:\w+\.)*([A-Z]\w*)(?:\$[\w$]*)?$/;
/** Java's default text for an object among a test's parameters, which differs from run to run. */
const OBJECT_HASH = /(?<=[\w;])@[\da-f]{5,8}(?![\w.])/g;

const isSuite = ({ tag }: XmlElement) => tag === 'testsuite' || tag === 'testsuites';
const isFailure = ({ tag }: XmlElement) => tag === 'failure' || tag === 'error';

function reasonOf({ attributes: { message = '' }, text }: XmlElement): string {
  return text.includes(message) ? text : `${message}\n${text}`;
}

function outcomeOf({ attributes, children }: XmlElement): Pick<TestResult, 'status' | 'output'> {
  const skip = children.find(({ tag }) => tag === 'skipped');
  const failures = children.filter(isFailure);
  if (failures.length > 0 && skip?.attributes.type !== 'todo') {
    return { status: 'failed', output: failures.map(reasonOf).join('\n') };
  }
  return { status: skip || /^(skipped|notrun|disabled)$/.test(attributes.status ?? '') ? 'skipped' : 'passed' };
}

function resultOf(testcase: XmlElement, scope: Scope, sources: Sources): TestResult {
  const { name = '', classname = '', file = scope.file } = testcase.attributes;
  const [outermost = '', ...inner] = scope.suites;
  const owner = classname || outermost;
  // Some runners give the file as the class.
  const path = sources.pathOf(file ?? owner.replace(/^[^/.]*$/, ''));
  const group = path ?? owner;
  const around = [...new Set([owner, ...inner])].filter((each) => each && ![group, file, name].includes(each));
  const outcome = outcomeOf(testcase);
  const isWholeGroup = name === '' || (name === group && outcome.status === 'failed' && CLASS_NAME.test(name));
  const names = around.filter((each) => !path || sources.withoutRoot(each) !== path);
  const mark = CLASS_NAME.exec(owner)?.[1];
  return {
    group,
    title: isWholeGroup ? null : [...names, name.replace(OBJECT_HASH, '')].join(NESTING),
    ...outcome,
    ...(path ? { path } : mark ? { mark } : {}),
  };
}

function resultsIn(suite: XmlElement, outer: Scope, sources: Sources): TestResult[] {
  const { name = '', file = outer.file } = suite.attributes;
  const scope = { suites: suite.tag === 'testsuite' ? [...outer.suites, name] : outer.suites, file };
  const results = suite.children.flatMap((child) => {
    if (child.tag === 'testcase') return [resultOf(child, scope, sources)];
    return isSuite(child) ? resultsIn(child, scope, sources) : [];
  });
  const hasFailedAlone = suite.children.some(isFailure) && !results.some(({ status }) => status === 'failed');
  return hasFailedAlone ? [...results, resultOf({ ...suite, attributes: {} }, scope, sources)] : results;
}

/** Null for a text that is not a whole JUnit report. */
export function readJunit(text: string, sources: Sources): TestResult[] | null {
  const root = parseXml(text);
  return root && isSuite(root) ? resultsIn(root, { suites: [] }, sources) : null;
}
