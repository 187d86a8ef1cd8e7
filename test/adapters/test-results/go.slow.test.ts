import { describe, expect, it } from 'vitest';
import { works } from '../../support/tools.js';
import { BARE, project, runGate, seenBy } from './gate.js';

const env = { GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' };
const file = (imports: string, body: string) => `package p\nimport (${imports})\n${body}\n`;
const FILES = {
  'go.mod': 'module ex\ngo 1.19\n',
  'bare/a.go': 'package p\n',
  'broken/a_test.go': file('"testing"', 'func TestNever(t *testing.T) { missing() }'),
  'good/testdata/a_test.go': file('"testing"', 'func TestOnPurpose(t *testing.T) { t.Fail() }'),
  'good/a_test.go': file(
    '"fmt"; "os/exec"; "testing"',
    `func TestNests(t *testing.T) { exec.Command("go", "test", "./testdata").Run(); fmt.Print("half a line") }
     func Example() {
       fmt.Println(3)
       // Output: 3
     }`,
  ),
  'sum/a_test.go': file(
    '"testing"',
    `func TestSum(t *testing.T) {
       t.Run("adds up", func(t *testing.T) { t.Parallel(); t.Log("chatter") })
       t.Run("carries", func(t *testing.T) { t.Parallel(); t.Error("lost the carry") })
     }
     func TestWaits(t *testing.T) { t.Skip() }`,
  ),
  'crash/a_test.go': file(
    '"os"; "testing"',
    'func TestQuits(t *testing.T) { os.Exit(3) }\nfunc TestLast(t *testing.T) {}',
  ),
  'panics/a_test.go': file('"testing"', 'func TestPanics(t *testing.T) { panic("out of range") }'),
};
const GOOD = ['passed ex/good: Example', 'passed ex/good: TestNests'];
const SUM = ['failed ex/sum: TestSum > carries', 'passed ex/sum: TestSum > adds_up', 'skipped ex/sum: TestWaits'];

describe.runIf(works('go version', BARE))('Go', () => {
  it('reads subtests, examples, crashes and a package that does not build', () => {
    const gate = runGate(project(FILES), 'go vet ./bare && go test ./...', { env });
    const crashes = ['failed ex/broken: null', 'failed ex/crash: TestQuits', 'failed ex/panics: TestPanics'];
    expect(gate.lines).toEqual([...GOOD, ...SUM, ...crashes].sort());
    expect(gate.find('TestSum > carries')).toMatchObject({
      mark: 'TestSum',
      output: expect.stringContaining('lost the carry'),
    });
    expect(gate.find('TestPanics')?.output).toContain('out of range');
    expect(gate.find(null)?.output).toContain('undefined: missing');
  });

  it.each(['./sum ./bare ./broken', '-count=1 ./good', '-list . ./sum'])('prints what `go test %s` prints', (words) => {
    const checkout = project(FILES);
    const seen = (inject: boolean) => {
      const { stdout, ...rest } = seenBy(runGate(checkout, `go test ${words}`, { env, inject }));
      return { ...rest, stdout: stdout.split('\n').sort() };
    };
    expect(seen(true)).toEqual(seen(false));
  });

  it("keeps the user's -json and -v, and reads cached results", () => {
    const checkout = project(FILES);
    const json = runGate(checkout, 'go test -json ./sum', { env });
    expect([json.lines, json.stdout]).toEqual([SUM, expect.stringContaining('"Action":"fail"')]);
    runGate(checkout, 'go test -v -run Example ./good', { env });
    const again = runGate(checkout, 'go test -v -run Example ./good | cat', { env });
    expect([again.lines, again.stdout]).toEqual([[GOOD[0]], expect.stringMatching(/--- PASS: Example.*\(cached\)/s)]);
  });

  it('puts no go on a PATH that has none', () => {
    expect(runGate(project({}), 'command -v go', { env: { PATH: project({}) } }).stdout).toBe('');
  });
});
