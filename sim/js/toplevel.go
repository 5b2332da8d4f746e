package js

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"reentry/tracer"
)

// A declaration gives a name its value at the top level.
type declaration struct {
	name      *ast.Identifier
	value     ast.Expression
	statement ast.Statement
}

func (t *Tree) findDeclarations() {
	t.declared, t.own = map[string]declaration{}, map[string]declaration{}
	for _, statement := range *t.TopLevel {
		var bindings []*ast.Binding
		switch s := statement.(type) {
		case *ast.FunctionDeclaration:
			bindings = []*ast.Binding{{Target: s.Function.Name, Initializer: s.Function}}
		case *ast.ClassDeclaration:
			bindings = []*ast.Binding{{Target: s.Class.Name, Initializer: s.Class}}
		case *ast.LexicalDeclaration:
			bindings = s.List
		case *ast.VariableStatement:
			bindings = s.List
		}
		for _, b := range bindings {
			if name, ok := b.Target.(*ast.Identifier); ok && name != nil {
				d := declaration{name, b.Initializer, statement}
				if t.declared[name.Name.String()] = d; t.Line(name.Idx) != 0 {
					t.own[t.writtenName(name)] = d
				}
			}
		}
	}
}

// findWorkflow looks for the function that the file exports as workflow, or
// else calls so, or else exports by default. A file that mentions it elsewhere
// has a driver of its own, and is a script.
func (t *Tree) findWorkflow() {
	exported, byDefault := t.declared[t.exports["workflow"]], t.declared[t.exports["default"]]
	d := cmp.Or(exported, t.own["workflow"], byDefault)
	if alias, ok := d.value.(*ast.Identifier); ok && t.sourceMap != nil {
		d = t.declared[alias.Name.String()]
	}
	if !isFunction(d.value) {
		t.nearMiss = t.misdeclared()
	} else if mention := t.driveUnlessMentioned(d, exported.statement, byDefault.statement); mention != nil {
		t.nearMiss = t.mentionedAt(d, t.Line(mention.Idx0()))
	}
}

// driveUnlessMentioned returns the first mention, or nil.
func (t *Tree) driveUnlessMentioned(d declaration, exports ...ast.Statement) ast.Node {
	name := d.name.Name.String()
	for _, s := range *t.TopLevel {
		if mention := findName(s, name); mention != nil && s != d.statement && !slices.Contains(exports, s) {
			return mention
		}
	}
	t.Workflow, t.workflowName = d.value, name
	return nil
}

// mainFunctions returns, with their names, the functions that the top level
// calls and leaves to themselves, as in main() or main().catch(report).
func (t *Tree) mainFunctions() map[ast.Node]string {
	mains := map[ast.Node]string{}
	Walk(BlockAt(0, *t.TopLevel...), func(node, function ast.Node) {
		statement, ok := node.(*ast.ExpressionStatement)
		if !ok || function != nil {
			return
		}
		callee := firstCallee(statement.Expression)
		if id, ok := callee.(*ast.Identifier); ok && isFunction(t.declared[id.Name.String()].value) {
			d := t.declared[id.Name.String()]
			mains[d.value] = "`" + t.writtenName(d.name) + "`"
		} else if isFunction(callee) {
			mains[callee] = "An async function"
		}
	})
	return mains
}

// firstCallee returns f of f(), void f() or f().then(g), and otherwise nil.
func firstCallee(e ast.Expression) ast.Expression {
	switch e := e.(type) {
	case *ast.UnaryExpression:
		return firstCallee(e.Operand)
	case *ast.CallExpression:
		if method, ok := e.Callee.(*ast.DotExpression); ok {
			return firstCallee(method.Left)
		}
		return e.Callee
	}
	return nil
}

// A NearMiss explains why a file that looks like a workflow runs as a script.
type NearMiss struct {
	Line     int
	Text     string
	Function ast.Expression // the workflow, if the file may enter it by itself
}

func (t *Tree) mentionedAt(d declaration, line int) *NearMiss {
	where := "an imported file"
	if line != 0 {
		where = fmt.Sprint("line ", line)
	}
	return &NearMiss{Line: line, Function: d.value, Text: fmt.Sprintf(
		"`%s` was never entered: %s mentions it, so the file ran as a script, which must call it itself. "+
			"Remove the mention to run it as a workflow.", t.writtenName(d.name), where)}
}

// misdeclared looks for a workflow that is no function, or is in another letter case.
func (t *Tree) misdeclared() *NearMiss {
	for _, name := range slices.Sorted(maps.Keys(t.own)) {
		if !strings.EqualFold(name, "workflow") {
			continue
		}
		template := "`%s` on line %d is not declared as a function, so the file ran as a script. Write `async function workflow(step)`."
		if name != "workflow" {
			template = "`%s` on line %d is not spelled `workflow`, in lower case, so the file ran as a script. Write `async function workflow(step)`."
		}
		line := t.Line(t.own[name].name.Idx)
		return &NearMiss{Line: line, Text: fmt.Sprintf(template, name, line)}
	}
	return nil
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
