import { describe, expect, it } from 'vitest';
import { clearReports } from '../../../src/adapters/test-results/index.js';
import { isWide } from '../../support/breadth.js';
import { works } from '../../support/tools.js';
import { BARE, project, runGate } from './gate.js';

/** Debian's packages of Maven's plugins and of JUnit, so that nothing is downloaded. */
const REPOSITORY = '/usr/share/maven-repo';
const PLUGINS = `${REPOSITORY}/org/apache/maven/plugins`;

const SOURCES = {
  'core/src/test/java/calc/SumTest.java': `package calc;
    import org.junit.*;
    public class SumTest {
      @Test public void adds() {}
      @Test public void carries() { Assert.fail("lost the carry"); }
      @Ignore @Test public void waits() {}
    }`,
};
const LINES = ['failed calc.SumTest: carries', 'passed calc.SumTest: adds', 'skipped calc.SumTest: waits'];

const pom = (name: string, body: string) => `<project><modelVersion>4.0.0</modelVersion>
  <groupId>calc</groupId><artifactId>${name}</artifactId><version>1</version>${body}</project>`;
const plugin = (name: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>\${${name}}</version></plugin>`;

it.runIf(works(`mvn --version && ls ${PLUGINS}/maven-surefire-plugin`, BARE))(
  "reads a module's reports from Maven",
  () => {
    const names = ['resources', 'compiler', 'surefire'];
    const checkout = project({
      ...SOURCES,
      'pom.xml': pom('all', '<packaging>pom</packaging><modules><module>core</module></modules>'),
      'core/pom.xml': pom(
        'core',
        `<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
       <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
       <build><plugins>${names.map(plugin).join('')}</plugins></build>`,
      ),
    });
    const versions = names.map((name) => `-D${name}=$(ls ${PLUGINS}/maven-${name}-plugin | sort -V | tail -1)`);
    const gate = runGate(
      checkout,
      `cp -rs ${REPOSITORY} .repo; MAVEN_OPTS="-Duser.home=$HOME" mvn -o -q -Dmaven.repo.local="$PWD/.repo" ${versions.join(' ')} test`,
    );
    expect(gate.lines, gate.stdout).toEqual(LINES);
    expect(gate.find('carries')).toMatchObject({ mark: 'SumTest', output: expect.stringContaining('lost the carry') });
    expect(runGate(checkout, 'true').results).toBeNull();
  },
);

describe.runIf(isWide && works('command -v gradle && ls /usr/share/java/junit4.jar', BARE))('Gradle', () => {
  it("reads a subproject's reports, which it writes again once they are cleared", () => {
    const checkout = project({
      ...SOURCES,
      'settings.gradle': "include 'core'",
      'core/build.gradle': `apply plugin: 'java'
        dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
        test { ignoreFailures = true }`,
    });
    // Java does not take its home from HOME.
    const run = () => runGate(checkout, 'gradle --offline --no-daemon -g "$HOME/gradle" test');
    const first = run();
    expect(first.lines, first.stderr).toEqual(LINES);
    clearReports(checkout, []);
    expect(run().lines).toEqual(LINES);
  });
});
