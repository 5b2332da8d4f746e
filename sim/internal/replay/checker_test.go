package replay_test

import (
	"strings"
	"testing"

	"reentry/sim/internal/replay"
	"reentry/tracer"
)

// check gives a Checker runs such as "a b@2 !c": hits and, marked !, a miss that
// is then saved. A step after @ is on a branch, and one that begins with nap is a sleep. "deploy" changes the code.
func check(runs ...string) (warnings string) {
	var checker replay.Checker
	note := func(warning *tracer.Event) {
		if warning != nil {
			warnings += string(warning.Code) + ": " + warning.Text
		}
	}
	for run, steps := range runs {
		if steps == "deploy" {
			note(checker.Check(tracer.Event{Kind: tracer.Deploy}))
			continue
		}
		note(checker.Check(tracer.Event{Kind: tracer.Enter, Run: run, Goroutine: 1}))
		for step := range strings.FieldsSeq(steps) {
			step, missed := strings.CutPrefix(step, "!")
			id, branch, _ := strings.Cut(step, "@")
			kinds := []tracer.Kind{tracer.MemoHit}
			if missed {
				kinds = []tracer.Kind{tracer.MemoMiss, tracer.Interrupt, tracer.MemoSave}
			}
			if missed && strings.HasPrefix(id, "nap") {
				kinds = append(kinds, tracer.Wait)
			}
			for _, kind := range kinds {
				note(checker.Check(tracer.Event{Kind: kind, Run: run, Step: id, Goroutine: 1 + len(branch), State: map[bool]tracer.State{false: "park", true: tracer.StateSleep}[kind == tracer.Wait]}))
			}
		}
	}
	note(checker.Ended())
	return warnings
}

func TestChecker(t *testing.T) {
	for name, test := range map[string]struct{ got, want string }{
		"a replay":             {check("!a", "a !b", "a b"), ""},
		"branches":             {check("!a@x !b@yy", "b@yy a@x !c", "a@x b@yy c"), ""},
		"a hand-made race":     {check("!expire@x", "expire@x !paid@yy !cancel", "paid@yy expire@x !ship"), "use sim.Select"},
		"a sleep skipped":      {check("!a", "a !nap", "a !b", "deploy", "a b"), ""},
		"a sleep's ID changes": {check("!nap1", "!nap2"), `asked for step "nap2"`},
		"a sleep renamed":      {check("!nap", "deploy", "!nap2"), "orphaned-step"},
		"a step added":         {check("!a", "deploy", "!new", "new a"), ""},
		"a step renamed":       {check("!a", "deploy", "!b", "b"), `orphaned-step: The memo has a result for step "a" that this code never asked for. If "b"`},
		"another step first":   {check("!a", "!b"), `asked for step "b" where the run before asked for "a". Get the time`},
	} {
		if !strings.Contains(test.got, test.want) || test.want == "" && test.got != "" {
			t.Errorf("%s: got %q, want %q", name, test.got, test.want)
		}
	}
}

func TestAdviceAboutMapsIsOnlyForGo(t *testing.T) {
	for goroutine, wantMaps := range map[int]bool{0: false, 1: true} {
		var checker replay.Checker
		var warning *tracer.Event
		for run, step := range []string{"a", "b"} {
			checker.Check(tracer.Event{Kind: tracer.Enter, Run: run, Goroutine: goroutine})
			warning = checker.Check(tracer.Event{Kind: tracer.MemoMiss, Run: run, Goroutine: goroutine, Step: step})
		}
		if warning == nil || strings.Contains(warning.Text, "map's keys") != wantMaps {
			t.Errorf("on goroutine %d the warning is %+v", goroutine, warning)
		}
	}
}
