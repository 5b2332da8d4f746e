package js

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"
)

// A NearMiss is why a file that seems meant as a workflow is a script.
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
		why := "is not declared as a function"
		if name != "workflow" {
			why = "is not spelt `workflow`, in lower case"
		}
		return &NearMiss{Line: line, Text: fmt.Sprintf(
			"`%s` on line %d %s, so the file ran as a script. Write `async function workflow(step)`.", name, line, why)}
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
