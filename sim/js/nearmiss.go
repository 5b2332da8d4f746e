package js

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"

	"reentry/tracer"
)

// A NearMiss explains why a file that looks like a workflow runs as a script.
type NearMiss struct {
	Line     int
	Text     string
	Function ast.Expression // the workflow, if the file may enter it by itself
}

func (t *Tree) mentionedAt(d Declaration, mention *ast.Identifier) *NearMiss {
	line, where := t.Line(mention.Idx), "an imported file"
	if line != 0 {
		where = fmt.Sprint("line ", line)
	}
	return &NearMiss{Line: line, Function: d.value, Text: fmt.Sprintf(
		"`%s` was never entered: %s mentions it, so the file ran as a script, which must call it itself. "+
			"Remove the mention to run it as a workflow.", t.WrittenName(d.Name), where)}
}

// misdeclared looks for a workflow that is no function, or is in another letter case.
func (t *Tree) misdeclared() *NearMiss {
	for _, d := range t.Declarations() {
		name, line := t.WrittenName(d.Name), t.Line(d.Name.Idx)
		if line == 0 || !strings.EqualFold(name, "workflow") {
			continue
		}
		template := "`%s` on line %d is not declared as a function, so the file ran as a script. Write `async function workflow(step)`."
		if name != "workflow" {
			template = "`%s` on line %d is not spelled `workflow`, in lower case, so the file ran as a script. Write `async function workflow(step)`."
		}
		return &NearMiss{Line: line, Text: fmt.Sprintf(template, name, line)}
	}
	return nil
}

// NearMiss returns nil for a workflow, and for most scripts.
func (t *Tree) NearMiss() *NearMiss {
	if t.Workflow != nil {
		return nil
	}
	return cmp.Or(t.mentioned, t.misdeclared())
}

// Warning returns the warning for a script that ended normally, if it needs one. A name
// alone is weak evidence, so it counts only if the script did nothing. m may be nil.
func (m *NearMiss) Warning(entered, didSomething bool) (_ tracer.Event, needed bool) {
	if m == nil || entered || m.Function == nil && didSomething {
		return tracer.Event{}, false
	}
	return tracer.Event{Kind: tracer.Warning, Code: tracer.CodeNotEntered, Line: m.Line, Text: m.Text}, true
}

// Body returns that of the workflow that the script should enter, or nil. m may be nil.
func (m *NearMiss) Body() ast.ConciseBody {
	if m == nil || m.Function == nil {
		return nil
	}
	return bodyOf(m.Function)
}
