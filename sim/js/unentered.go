package js

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"reentry/tracer"
)

const enteredProbe = "%entered"

// A nearMiss is why a file that seems meant as a workflow is a script.
type nearMiss struct {
	line     int
	text     string
	function ast.Expression // the workflow, if the file may enter it by itself
}

func (t *syntaxTree) mentionedAt(d declaration, mention *ast.Identifier) *nearMiss {
	line, where := t.line(mention.Idx), "an imported file"
	if line != 0 {
		where = fmt.Sprint("line ", line)
	}
	return &nearMiss{line: line, function: d.value, text: fmt.Sprintf(
		"`%s` was never entered: %s mentions it, so the file ran as a script, which must call it itself. "+
			"Remove the mention to run it as a workflow.", t.writtenName(d.name), where)}
}

// misdeclared looks for a workflow that is no function, or is in another letter case.
func (t *syntaxTree) misdeclared() *nearMiss {
	for _, d := range t.declarations() {
		name, line := t.writtenName(d.name), t.line(d.name.Idx)
		if line == 0 || !strings.EqualFold(name, "workflow") {
			continue
		}
		why := "is not declared as a function"
		if name != "workflow" {
			why = "is not spelt `workflow`, in lower case"
		}
		return &nearMiss{line: line, text: fmt.Sprintf(
			"`%s` on line %d %s, so the file ran as a script. Write `async function workflow(step)`.", name, line, why)}
	}
	return nil
}

// probeEntry has the function say when it is entered.
func (m *nearMiss) probeEntry() {
	switch fn := m.function.(type) {
	case *ast.FunctionLiteral:
		prepend(fn.Body, callAt(enteredProbe, fn.Body.Idx0()))
	case *ast.ArrowFunctionLiteral:
		prepend(fn.Body, callAt(enteredProbe, fn.Body.Idx0()))
	}
}

func (h *host) watchEntry() {
	h.define(h.vm.GlobalObject(), enteredProbe, func(goja.FunctionCall) goja.Value {
		h.entered = true
		return nil
	})
}

// warnOfNearMiss is for the good end of a script. A name alone is weak evidence,
// so it counts only if the script did nothing.
func (h *host) warnOfNearMiss() {
	m := h.prog.nearMiss
	if m == nil || h.entered || m.function == nil && (h.printed || h.tasks > 0) {
		return
	}
	h.emit(tracer.Event{Kind: tracer.Warning, Code: tracer.CodeNotEntered, Line: m.line, Text: m.text})
}
