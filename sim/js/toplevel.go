package js

import (
	"cmp"
	"slices"

	"github.com/dop251/goja/ast"
)

// topLevel returns the statements of the file as it was written.
func (t *syntaxTree) topLevel() *[]ast.Statement {
	body := &t.Body
	if t.wrapped {
		walk(t.Program, func(node, _ ast.Node) {
			if block, ok := node.(*ast.BlockStatement); ok && body == &t.Body {
				body = &block.List
			}
		})
	}
	return body
}

// A declaration gives a name its value at the top level.
type declaration struct {
	name      *ast.Identifier
	value     ast.Expression
	statement ast.Statement
}

func (t *syntaxTree) declarations() []declaration {
	var found []declaration
	for _, statement := range *t.topLevel() {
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
				found = append(found, declaration{name, b.Initializer, statement})
			}
		}
	}
	return found
}

// findWorkflow looks for the function that the file exports as workflow, or
// else calls so, or else exports by default. A file that mentions it elsewhere
// has a driver of its own, and is a script.
func (t *syntaxTree) findWorkflow() {
	var exports map[string]string
	if t.bundle != nil {
		exports = t.bundle.exports
	}
	declared, named := map[string]declaration{}, ""
	for _, d := range t.declarations() {
		declared[d.name.Name.String()] = d
		if t.line(d.name.Idx) != 0 && t.writtenName(d.name) == "workflow" {
			named = d.name.Name.String()
		}
	}
	d := declared[cmp.Or(exports["workflow"], named, exports["default"])]
	if alias, ok := d.value.(*ast.Identifier); ok && t.bundle != nil {
		d = declared[alias.Name.String()]
	}
	if !isFunction(d.value) {
		return
	}
	if mention := t.driveUnlessMentioned(d, declared[exports["default"]].statement, declared[exports["workflow"]].statement); mention != nil {
		t.mentioned = t.mentionedAt(d, mention)
	}
}

// findEngine has a script's function engine driven in a workflow's place, and reports whether there is one.
func (t *syntaxTree) findEngine() bool {
	for _, d := range t.declarations() {
		if t.workflow == nil && isFunction(d.value) && t.line(d.name.Idx) != 0 && t.writtenName(d.name) == "engine" {
			t.driveUnlessMentioned(d)
			return t.workflow != nil
		}
	}
	return false
}

// driveUnlessMentioned returns the first mention, or nil.
func (t *syntaxTree) driveUnlessMentioned(d declaration, exports ...ast.Statement) *ast.Identifier {
	name := d.name.Name.String()
	for _, s := range *t.topLevel() {
		if s == d.statement || slices.Contains(exports, s) {
			continue
		}
		if mentions := references(s, name); len(mentions) > 0 {
			return mentions[0]
		}
	}
	t.workflow, t.workflowName = d.value, name
	return nil
}

func (t *syntaxTree) interrupts() []string {
	if t.workflow == nil {
		return nil
	}
	if fn, ok := t.workflow.(*ast.FunctionLiteral); ok && fn.Generator {
		return []string{channel}
	}
	return []string{park, throw}
}

// mainFunctions returns, with their names, the functions that the top level
// calls and leaves to themselves, as in main() or main().catch(report).
func (t *syntaxTree) mainFunctions() map[ast.Node]string {
	declared, mains := map[string]declaration{}, map[ast.Node]string{}
	for _, d := range t.declarations() {
		declared[d.name.Name.String()] = d
	}
	for _, top := range *t.topLevel() {
		walk(top, func(node, function ast.Node) {
			statement, ok := node.(*ast.ExpressionStatement)
			if !ok || function != nil {
				return
			}
			callee := firstCallee(statement.Expression)
			if id, ok := callee.(*ast.Identifier); ok && isFunction(declared[id.Name.String()].value) {
				d := declared[id.Name.String()]
				mains[d.value] = "`" + t.writtenName(d.name) + "`"
			} else if isFunction(callee) {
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
