package js

import (
	"cmp"
	"slices"

	"github.com/dop251/goja/ast"

	"reentry/sim"
)

// TopLevel returns the statements of the file as it was written.
func (t *Tree) TopLevel() *[]ast.Statement {
	body := &t.Body
	if t.Wrapped {
		Walk(t.Program, func(node, _ ast.Node) {
			if block, ok := node.(*ast.BlockStatement); ok && body == &t.Body {
				body = &block.List
			}
		})
	}
	return body
}

// A Declaration gives a name its value at the top level.
type Declaration struct {
	Name      *ast.Identifier
	value     ast.Expression
	statement ast.Statement
}

// Declarations returns those of the top level.
func (t *Tree) Declarations() []Declaration {
	var found []Declaration
	for _, statement := range *t.TopLevel() {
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
				found = append(found, Declaration{name, b.Initializer, statement})
			}
		}
	}
	return found
}

// findWorkflow looks for the function that the file exports as workflow, or
// else calls so, or else exports by default. A file that mentions it elsewhere
// has a driver of its own, and is a script.
func (t *Tree) findWorkflow() {
	var exports map[string]string
	if t.bundle != nil {
		exports = t.bundle.exports
	}
	declared, named := map[string]Declaration{}, ""
	for _, d := range t.Declarations() {
		declared[d.Name.Name.String()] = d
		if t.Line(d.Name.Idx) != 0 && t.WrittenName(d.Name) == "workflow" {
			named = d.Name.Name.String()
		}
	}
	d := declared[cmp.Or(exports["workflow"], named, exports["default"])]
	if alias, ok := d.value.(*ast.Identifier); ok && t.bundle != nil {
		d = declared[alias.Name.String()]
	}
	if !IsFunction(d.value) {
		return
	}
	if mention := t.driveUnlessMentioned(d, declared[exports["default"]].statement, declared[exports["workflow"]].statement); mention != nil {
		t.mentioned = t.mentionedAt(d, mention)
	}
}

// FindEngine has a script's function engine driven in a workflow's place, and reports whether there is one.
func (t *Tree) FindEngine() bool {
	for _, d := range t.Declarations() {
		if t.Workflow == nil && IsFunction(d.value) && t.Line(d.Name.Idx) != 0 && t.WrittenName(d.Name) == "engine" {
			t.driveUnlessMentioned(d)
			return t.Workflow != nil
		}
	}
	return false
}

// driveUnlessMentioned returns the first mention, or nil.
func (t *Tree) driveUnlessMentioned(d Declaration, exports ...ast.Statement) *ast.Identifier {
	name := d.Name.Name.String()
	for _, s := range *t.TopLevel() {
		if s == d.statement || slices.Contains(exports, s) {
			continue
		}
		if mentions := references(s, name); len(mentions) > 0 {
			return mentions[0]
		}
	}
	t.Workflow, t.WorkflowName = d.value, name
	return nil
}

// Interrupts returns those that the workflow can run under, the default first, or nil for a script.
func (t *Tree) Interrupts() []string {
	if t.Workflow == nil {
		return nil
	}
	if fn, ok := t.Workflow.(*ast.FunctionLiteral); ok && fn.Generator {
		return []string{string(sim.Channel)}
	}
	return []string{string(sim.Park), string(sim.Panic)}
}

// mainFunctions returns, with their names, the functions that the top level
// calls and leaves to themselves, as in main() or main().catch(report).
func (t *Tree) mainFunctions() map[ast.Node]string {
	declared, mains := map[string]Declaration{}, map[ast.Node]string{}
	for _, d := range t.Declarations() {
		declared[d.Name.Name.String()] = d
	}
	for _, top := range *t.TopLevel() {
		Walk(top, func(node, function ast.Node) {
			statement, ok := node.(*ast.ExpressionStatement)
			if !ok || function != nil {
				return
			}
			callee := firstCallee(statement.Expression)
			if id, ok := callee.(*ast.Identifier); ok && IsFunction(declared[id.Name.String()].value) {
				d := declared[id.Name.String()]
				mains[d.value] = "`" + t.WrittenName(d.Name) + "`"
			} else if IsFunction(callee) {
				mains[callee] = "An async function"
			}
		})
	}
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
