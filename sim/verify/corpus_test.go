package verify_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
)

type hostedFile struct {
	txtar.File
	runtime string // empty for the default
}

// onEachHost adds JavaScript files again for Node, which is slower.
func onEachHost(files []txtar.File) (hosted []hostedFile) {
	hasNode := sdktest.HasNode()
	for i, file := range files {
		hosted = append(hosted, hostedFile{file, ""})
		if hasNode && lab.Language(file.Name) == "js" && i%oneIn(100, 6) == 0 {
			hosted = append(hosted, hostedFile{file, lab.Node})
		}
	}
	return hosted
}

func TestCorrectWorkflowsHaveNoFinding(t *testing.T) {
	for i, file := range onEachHost(workflowsIn(t, "correct.txtar", oneIn(28, 1), oneIn(100, 4))) {
		t.Run(path.Join(file.Name, file.runtime), func(t *testing.T) {
			t.Parallel()
			opts := optionsFor(file.Name, string(file.Data))
			opts.Runtime, opts.SinglesOnly = file.runtime, !sweep.Whole() || i%oneIn(1, 6) != 0
			wantNoFinding(t, opts)
		})
	}
}

// version returns the lines that have no mark, or one of those given.
func version(marked []byte, marks string) string {
	var kept strings.Builder
	for line := range strings.Lines(string(marked)) {
		if !strings.Contains("-+<>", line[:1]) {
			kept.WriteString(line)
		} else if strings.Contains(marks, line[:1]) {
			kept.WriteString(line[1:])
		}
	}
	return kept.String()
}

func TestEachBugIsOneFinding(t *testing.T) {
	for _, file := range onEachHost(workflowsIn(t, "faults.txtar", oneIn(12, 1), oneIn(28, 7))) {
		optionsOf := func(marks string) verify.Options {
			opts := optionsFor(file.Name, version(file.Data, marks))
			opts.Runtime = file.runtime
			if version(file.Data, "<") != version(file.Data, "") {
				opts.Old = new(programOf(file.Name, version(file.Data, "<")))
			}
			return opts
		}
		t.Run(path.Join(file.Name, file.runtime, "fixed"), func(t *testing.T) {
			if t.Parallel(); file.runtime == lab.Node || lab.Language(file.Name) == "go" {
				sweep.Only(t)
			}
			wantNoFinding(t, optionsOf("+>"))
		})
		t.Run(path.Join(file.Name, file.runtime, "buggy"), func(t *testing.T) {
			t.Parallel()
			opts, wanted := optionsOf("->"), map[int][]string{}
			for i, line := range strings.Split(opts.Program.Source, "\n") {
				if _, codes, found := strings.Cut(line, "// want "); found {
					wanted[i+1] = strings.Split(codes, "|")
				}
			}
			for _, f := range verified(t, opts).Findings {
				if !slices.Contains(wanted[f.Line], string(f.Code)) {
					t.Errorf("unwanted: %d: %s: %s %v", f.Line, f.Code, f.Text, f.Trial)
				}
				delete(wanted, f.Line)
				shown, err := verify.Show(t.Context(), opts, f.Trial, f.Code)
				if err != nil || !slices.ContainsFunc(shown.Findings, func(other verify.Finding) bool { return other.Code == f.Code }) {
					t.Errorf("%v does not show %s: %v", f.Trial, f.Code, err)
				}
			}
			if len(wanted) > 0 {
				t.Errorf("missed, by line: %v", wanted)
			}
		})
	}
}

var plantSeed = flag.Uint64("plant", 1, "the seed that chooses which bugs are planted, and where")

// A plant makes a bug, by replacing one match of a pattern.
type plant struct{ name, pattern, replacement string }

const (
	jsKey, jsStatement = `effect\(("[^"]*"), [^()]*\)`, `(?m)^ +(const \w+ = )?await step\.`
	goKey, goStatement = `sim\.Effect\(ctx, ([^,]*), [^()]*\)`, `(?m)^\t+(if )?\w+, \w+ :?= sim\.Step`
	goStep             = `sim.Step(ctx, "planted", func() (int, error) { return 1, nil })`
)

var plants = map[string][]plant{
	"js": {
		{"no key", jsKey, `effect($1)`},
		{"a random key", jsKey, `effect($1, "k" + Math.random())`},
		{"a key from the date", jsKey, `effect($1, new Date().toDateString())`},
		{"an effect outside a step", jsStatement, `effect("planted"); $0`},
		{"a branch on the clock", jsStatement, `if (new Date().getUTCHours() > 17) await step.run("planted", () => 1); $0`},
		{"a random branch", jsStatement, `if (Math.random() < 0.3) await step.run("planted", () => 1); $0`},
		{"a random ID", `step\.run\(("[^"]*")`, `step.run($1 + Math.random()`},
		{"an outer write", jsStatement, `let set; await step.run("set", () => { set = 1; }); if (set) await step.run("planted", () => 1); $0`},
		{"a Date", jsStatement, `(await step.run("planted", () => new Date())).getTime(); $0`},
		{"no await", `(?m)^( +)await (step\.run)`, `$1$2`},
	},
	"go": {
		{"no key", goKey, `sim.Effect(ctx, $1, ""); _ = func() { $0 }`},
		{"a random key", goKey, `sim.Effect(ctx, $1, fmt.Sprint(rand.Int())); _ = func() { $0 }`},
		{"an effect outside a step", goStatement, `sim.Effect(ctx, "planted", ""); $0`},
		{"a branch on the clock", goStatement, `if time.Now().UTC().Hour() > 17 { ` + goStep + ` }; $0`},
		{"a random ID", `sim\.Step\(ctx, `, `${0}fmt.Sprint(rand.Int())+`},
		{"a map's order", goStatement, `for id := range map[string]int{"x": 1, "y": 2, "z": 3} { sim.Step(ctx, id, func() (int, error) { return 1, nil }) }; $0`},
		{"an outer write", goStatement, `set := false; sim.Step(ctx, "set", func() (int, error) { set = true; return 1, nil }); if set { ` + goStep + ` }; $0`},
	},
}

// planted returns the source with one bug that the seed chose, and says which.
func planted(file txtar.File) (buggy, what string) {
	source, kinds := string(file.Data), plants[lab.Language(file.Name)]
	random := rand.New(rand.NewPCG(*plantSeed, uint64(crc32.ChecksumIEEE([]byte(file.Name)))))
	for _, i := range random.Perm(len(kinds)) {
		pattern := regexp.MustCompile(kinds[i].pattern)
		if places := pattern.FindAllStringSubmatchIndex(source, -1); len(places) > 0 {
			at := places[random.IntN(len(places))]
			return source[:at[0]] + string(pattern.ExpandString(nil, kinds[i].replacement, source, at)) + source[at[1]:],
				fmt.Sprintf("%s on line %d", kinds[i].name, 1+strings.Count(source[:at[0]], "\n"))
		}
	}
	return source, "no place for a bug"
}

func TestPlantedBugsAreFound(t *testing.T) {
	if sweep.ForRelease(true, false) {
		t.Skip("set REENTRY_SWEEP=release to run this test")
	}
	files := workflowsIn(t, "correct.txtar", 1, 1)
	var tried, found atomic.Int64
	t.Cleanup(func() { // once the parallel tests have ended
		if t.Logf("found %d of %d", found.Load(), tried.Load()); found.Load()*5 < tried.Load()*4 {
			t.Error("that is less than four in five")
		}
	})
	for _, file := range files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			tried.Add(1)
			buggy, what := planted(file)
			opts := optionsFor(file.Name, buggy)
			opts.Budget = verify.DefaultBudget // a bug may keep every schedule from ending
			if len(verified(t, opts).Findings) > 0 {
				found.Add(1)
			} else {
				t.Log("missed:", what)
			}
		})
	}
}
