import { dirname, join } from 'node:path';
import type { CheckoutFolder } from './checkout-folder.js';
import type { Detector, Toolchain } from './toolchain.js';

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

function launcher(checkout: CheckoutFolder, wrapper: string, installed: string): string {
  if (!checkout.has(wrapper)) return installed;
  return checkout.isExecutable(wrapper) ? `./${wrapper}` : `sh ./${wrapper}`;
}

/** Anchored beside each build file, since `build` and `target` are also fair names for a package. */
function outputs(checkout: CheckoutFolder, buildFile: RegExp, folder: string): string[] {
  const modules = checkout.files.filter((path) => buildFile.test(path)).map(dirname);
  return ['.', ...modules].map((module) => `/${join(module, folder)}/`);
}

function maven(checkout: CheckoutFolder): Toolchain {
  const mvn = `${launcher(checkout, 'mvnw', 'mvn')} -B`;
  const lint = checkout.text('pom.xml').includes('maven-checkstyle-plugin') ? `${mvn} checkstyle:check` : null;
  return {
    gates: { build: `${mvn} compile`, lint, test: `${mvn} test` },
    fetch: `${mvn} test-compile`,
    artifacts: outputs(checkout, /(^|\/)pom\.xml$/, 'target'),
  };
}

function gradle(checkout: CheckoutFolder): Toolchain {
  const run = `${launcher(checkout, 'gradlew', 'gradle')} --no-daemon`;
  const lint = /\bcheckstyle\b/.test(checkout.text(...GRADLE_FILES)) ? `${run} checkstyleMain` : null;
  return {
    gates: { build: `${run} assemble`, lint, test: `${run} test` },
    fetch: `${run} testClasses`,
    artifacts: ['.gradle/', ...outputs(checkout, /(^|\/)build\.gradle(\.kts)?$/, 'build')],
  };
}

export const java: Detector = {
  language: 'java',
  sources: /\.(java|kt)$/,
  detect(checkout) {
    // A module needs its siblings and its parent's launcher, so the whole build is its project.
    const isModule = (outer: CheckoutFolder) =>
      checkout.has('pom.xml') ? outer.text('pom.xml').includes('<modules>') : outer.has(...GRADLE_FILES);
    if (checkout.outer.some(isModule)) return null;
    if (checkout.has('pom.xml')) return maven(checkout);
    return checkout.has(...GRADLE_FILES) ? gradle(checkout) : null;
  },
};
