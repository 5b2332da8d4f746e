package goja_test

import (
	"strings"
	"testing"

	"reentry/sim/js"
	"reentry/tracer"
)

func TestAScriptSaysWhyItsWorkflowWasNotEntered(t *testing.T) {
	for source, want := range map[string]string{
		"async function workflow(step) {}\nconsole.log(typeof workflow)":      "line 2 mentions it",
		"export const workflow = async () => 1\nworkflow.id; process.exit(0)": "line 2 mentions it",
		"function* workflow(step) {}\nfunction main() { workflow().next() }":  "line 2 mentions it",
		"const wrap = (f) => f\nconst workflow = wrap(async (step) => {})":    "not declared as a function",
		"\nasync function workFlow(step) {}":                                  "`workFlow` on line 2 is not spelled",
		"async function workflow(step) {}\nworkflow()":                        "",
		"const workflow = async () => 1\nsetTimeout(workflow)":                "",
		"function workflow() {}\nprocess.on('exit', workflow)":                "",
		"const workflow = 'billing'\nconsole.log(workflow)":                   "",
		"async function Workflow() { await 1 }\nWorkflow()":                   "",
		"class Workflow {}\nasync function workflow(step) {}":                 "",
	} {
		t.Run(source, func(t *testing.T) {
			r := complete(t, js.Options{Source: source})
			if want == "" {
				wantLines(t, r.describe(tracer.Warning))
			} else if w := r.only(t, tracer.Warning); w.Code != "not-entered" || w.Line != 2 || !strings.Contains(w.Text, want) {
				t.Errorf("got %+v, want %q on line 2", w, want)
			}
		})
	}
}
