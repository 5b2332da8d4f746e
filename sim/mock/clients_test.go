package mock_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/mock"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
	"reentry/tracer"
)

func TestMain(m *testing.M) {
	lab.Serve(lab.Registry{})
	m.Run()
}

var patient = lab.Limits{Time: time.Minute}

// clientApp returns a file of testdata/clients, in a project that has the SDK and none of the packages that it imports.
func clientApp(t *testing.T, file string) lab.Program {
	dir := sdktest.Project(t, "4", nil)
	if err := os.CopyFS(dir, os.DirFS("testdata/clients")); err != nil {
		t.Fatal(err)
	}
	program, err := lab.ReadProgram(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// marked returns the numbers of the lines that end with a comment.
func marked(program lab.Program, comment string) (lines []int) {
	for i, line := range strings.Split(program.Source, "\n") {
		if strings.HasSuffix(strings.TrimSpace(line), "// "+comment) {
			lines = append(lines, i+1)
		}
	}
	return lines
}

var stepName = regexp.MustCompile(`step\.run\("(\w+)"`)

// checkWrites runs the app in each world. It must complete in the first, so that its own assertions hold. A line that is
// marked "safe" has an effect but never a duplicate, one marked "repeats" has a duplicate, and one marked "undone" has no effect.
func checkWrites(t *testing.T, spec lab.Spec, worlds []mock.World, actions ...lab.Action) {
	t.Helper()
	got := map[int]string{}
	for i, world := range worlds {
		spec.Simulation.Mocks = world
		trace, err := lab.Lab{}.Run(t.Context(), spec, append(actions, lab.Action{})...)
		if err != nil {
			t.Fatal(err)
		}
		if i == 0 && trace.Summary.Outcome != tracer.Completed {
			t.Errorf("it ended as %s: %s", trace.Summary.Outcome, trace.Summary.Cause)
		}
		done := map[int]bool{}
		for _, e := range trace.All() {
			if e.Kind != tracer.Effect {
				continue
			}
			got[e.Line] = cmp.Or(got[e.Line], "safe")
			if e.Code == "" && e.State == tracer.StateDone {
				if done[e.Line] {
					got[e.Line] = "repeats"
				}
				done[e.Line] = true
			}
		}
	}
	for _, want := range []string{"safe", "repeats", "undone"} {
		for _, line := range marked(spec.Program, want) {
			if got := cmp.Or(got[line], "undone"); got != want {
				t.Errorf("line %d: got %q, want %q", line, got, want)
			}
		}
	}
}

// Each step of these apps is one idiom, and the process is killed once before each step's result is saved.
func TestClientIdioms(t *testing.T) {
	sweep.Only(t)
	for _, family := range []string{"prisma", "drizzle", "sql", "supabase", "mongo", "redis", "services"} {
		t.Run(family, func(t *testing.T) {
			pool := lab.NewPool()
			defer pool.Close()
			spec := lab.Spec{Program: clientApp(t, family+".ts"), Limits: patient, Simulation: &lab.Simulation{Pool: pool}}
			_, worlds, err := lab.Lab{}.FindMocks(t.Context(), spec)
			if err != nil {
				t.Fatal(err)
			}
			var kills []lab.Action
			for _, match := range stepName.FindAllStringSubmatch(spec.Program.Source, -1) {
				kill, err := lab.ParseAction("crash between " + match[1])
				if err != nil {
					t.Fatal(err)
				}
				kills = append(kills, kill)
			}
			checkWrites(t, spec, worlds, kills...)
		})
	}
}

func TestVerifyReportsOnlyTheUnguardedWrites(t *testing.T) {
	sweep.Only(t)
	program := clientApp(t, "guards.ts")
	report, err := verify.Run(t.Context(), verify.Options{Program: program, Limits: patient, Budget: time.Hour, SinglesOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, f := range report.Findings {
		if got = append(got, f.Line); f.Code != tracer.CodeRepeatedEffect {
			t.Errorf("found %s: %s", f.Code, f.Text)
		}
	}
	if slices.Sort(got); !slices.Equal(got, marked(program, "repeats")) {
		t.Errorf("found bugs on lines %v, want %v", got, marked(program, "repeats"))
	}
}

func TestEveryFormOfImportGetsAStandIn(t *testing.T) {
	checkWrites(t, lab.Spec{Program: clientApp(t, "imports.ts"), Limits: patient, Simulation: &lab.Simulation{}}, []mock.World{{}})
}
