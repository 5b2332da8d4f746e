//go:build unix

package lab_test

import (
	"strings"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestRunawayJavaScriptIsNamed(t *testing.T) {
	t.Parallel()
	brief, small := lab.Limits{Time: time.Second / 2}, lab.Limits{Memory: 150 << 20}
	for name, test := range map[string]struct {
		body   string
		limits lab.Limits
		says   string
	}{
		"empty loop":       {"\nwhile (true) {}", brief, "time limit of 500ms; it was running line 3"},
		"loop in a step":   {"await step.run('a', () => {\nfor (;;) try {} catch {} })", brief, "time limit of 500ms; it was running line 3"},
		"long timer":       {"\nawait new Promise((r) => setTimeout(r, 1e6))", brief, "waiting for setTimeout 1000000 ms from line 3"},
		"memory":           {"const kept = []\nfor (;;) kept.push('x'.repeat(1e5))", small, "memory limit of 150 MB; it was running line 3"},
		"memory in a step": {"await step.run('a', async () => { const kept = await []\nfor (;;) kept.push('x'.repeat(1e5)) })", small, "150 MB; it was running line 3"},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.HasSuffix(name, "in a step") {
				sweep.Only(t)
			}
			t.Parallel()
			program := lab.Program{File: "w.js", Source: "async function workflow(step) { console.log('top')\n" + test.body + "\n}"}
			trace := runValid(t, lab.Spec{Program: program, Limits: test.limits})
			stops := eventsOf(trace, tracer.Stop)
			if len(stops) != 1 || stops[0].Line != 3 || !strings.HasSuffix(trace.Summary.Cause, test.says) {
				t.Errorf("got %+v and %+v", trace.Summary, stops)
			}
		})
	}
}
