package js

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"reentry/sim/internal/outline"
)

var (
	stepMethod      = regexp.MustCompile(`^(run|sleep|sleepUntil|waitForEvent|sendEvent|invoke|waitForSignal|sendSignal|infer|wrap|publish)$`)
	onlyStepMethod  = regexp.MustCompile(`^(sleepUntil|waitForEvent|sendEvent|waitForSignal)$`)
	stepObjectName  = regexp.MustCompile(`^step\d*$`) // esbuild numbers a name that two files have
	containerName   = regexp.MustCompile(`^(Map|Set|WeakMap|Array)$`)
	processVariable = regexp.MustCompile(`^(globalThis|global|process\.env)\.[^.]+$`)
)

// Outline returns the steps that a bundle's workflow can reach or, if it has
// none, those of its Inngest function with that ID.
func (b Bundle) Outline(function string) (*outline.Outline, error) {
	tree, err := b.withoutImports().parse()
	if err != nil {
		return nil, err
	}
	return tree.Outline(function), nil
}

// Outline is like [Bundle.Outline], for a file that is already parsed.
func (tree *Tree) Outline(function string) *outline.Outline {
	r := outliner{tree: tree, uses: map[ast.Node]outline.Use{}, stepObjects: map[string]bool{}, classes: map[string]bool{}}
	if params := paramsOf(tree.Workflow); len(params) > 0 && params[0] != "" {
		r.stepObjects[params[0]] = true
	}
	r.source.Place = r.place
	Walk(tree.Program, r.visit)
	if tree.Workflow != nil {
		return r.source.Outline(spanOf(tree.Workflow))
	}
	return r.source.Outline(r.definitionsOf(function)...)
}

type outliner struct {
	tree         *Tree
	source       outline.Source
	uses         map[ast.Node]outline.Use // of names that are yet to be visited
	stepObjects  map[string]bool          // other names than step
	classes      map[string]bool
	lazyModule   ast.Node              // the function in which esbuild puts a file that is imported with import()
	definitions  []*ast.CallExpression // of Inngest functions
	factoryCalls []*ast.CallExpression // calls with a function, which may pass it on to createFunction
}

const notMentioned = outline.Read - 1

func spanOf(node ast.Node) outline.Span {
	return outline.Span{From: int(node.Idx0()), To: int(node.Idx1())}
}

func (r *outliner) visit(node, function ast.Node) {
	switch n := node.(type) {
	case *ast.FunctionDeclaration:
		r.declare(n.Function.Name, n.Function, function)
	case *ast.ClassDeclaration:
		r.declare(n.Class.Name, n.Class, function)
	case *ast.Binding:
		if name, isName := n.Target.(*ast.Identifier); isName {
			r.declare(name, n.Initializer, function)
			break
		}
		for _, name := range boundNames(n) {
			r.declare(name, nil, function)
		}
		for _, part := range All[*ast.PropertyKeyed](n.Target) {
			if alias, ok := part.Value.(*ast.Identifier); ok && isText(part.Key, "step") {
				r.stepObjects[alias.Name.String()] = true
			}
		}
	case *ast.AssignExpression:
		if name, isName := n.Left.(*ast.Identifier); isName && function != nil && function == r.lazyModule { // it was a declaration
			r.source.Decls = slices.DeleteFunc(r.source.Decls, func(d *outline.Decl) bool { return d.Name == name.Name.String() && d.Scope.From == 0 })
			r.declare(name, n.Right, nil)
			break
		}
		r.use(n.Left, outline.Assigned)
		r.source.Assignments = append(r.source.Assignments, spanOf(n))
	case *ast.UnaryExpression:
		if n.Operator == token.INCREMENT || n.Operator == token.DECREMENT || n.Operator == token.DELETE {
			r.use(n.Operand, outline.Assigned)
		}
	case *ast.ReturnStatement, *ast.ExpressionBody:
		r.source.Returns = append(r.source.Returns, spanOf(n))
	case *ast.CallExpression:
		r.call(n)
	case *ast.NewExpression:
		r.source.NoteCall("new "+dottedName(n.Callee), len(n.ArgumentList), spanOf(n))
	case *ast.DotExpression:
		if name := dottedName(n); processVariable.MatchString(name) {
			name = strings.Replace(name, "global.", "globalThis.", 1)
			r.source.Decls = append(r.source.Decls, &outline.Decl{Name: name, Scope: outline.Span{To: int(r.tree.Idx1())}})
			r.mention(name, n)
		}
	case *ast.PropertyShort:
		r.mention(n.Name.Name.String(), &n.Name)
	case *ast.Identifier:
		r.mention(n.Name.String(), n)
	}
}

// dottedName returns a name such as "Date.now". It leaves out any part that is not a name.
func dottedName(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.Identifier:
		return e.Name.String()
	case *ast.DotExpression:
		return dottedName(e.Left) + "." + e.Identifier.Name.String()
	}
	return ""
}

func (r *outliner) mention(name string, node ast.Node) {
	if use := r.uses[node]; use != notMentioned {
		r.source.Mentions = append(r.source.Mentions, outline.Mention{Name: name, At: int(node.Idx0()), Use: use})
	}
}

func (r *outliner) declare(name *ast.Identifier, value ast.Expression, function ast.Node) {
	d := &outline.Decl{Name: name.Name.String(), Written: r.tree.writtenName(name), Params: paramsOf(value), Scope: outline.Span{To: int(r.tree.Idx1())}}
	if function != nil {
		d.Scope = spanOf(function)
	}
	if value != nil {
		d.Value, d.IsFunc = spanOf(value), isFunction(value)
	}
	switch v := value.(type) {
	case *ast.ClassLiteral:
		r.classes[d.Name], d.IsFunc = true, true
	case *ast.ObjectLiteral:
		d.IsFunc = slices.ContainsFunc(v.Value, func(p ast.Property) bool { return slices.ContainsFunc(children(p), isFunction) })
	case *ast.NewExpression:
		class, _ := v.Callee.(*ast.Identifier)
		d.Foreign = class == nil || !r.classes[class.Name.String()] && !containerName.MatchString(class.Name.String())
	case *ast.CallExpression, *ast.AwaitExpression, *ast.BinaryExpression:
		d.Foreign = true
	}
	r.source.Decls, r.uses[name] = append(r.source.Decls, d), notMentioned
}

func paramsOf(function ast.Expression) (names []string) {
	var list []*ast.Binding
	switch f := function.(type) {
	case *ast.FunctionLiteral:
		list = f.ParameterList.List
	case *ast.ArrowFunctionLiteral:
		list = f.ParameterList.List
	}
	for _, param := range list {
		name, _ := param.Target.(*ast.Identifier)
		names = append(names, cmp.Or(name, &ast.Identifier{}).Name.String())
	}
	return names
}

// use notes what is done to the variable that an expression begins with.
func (r *outliner) use(e ast.Expression, use outline.Use) {
	switch r.uses[e] = use; e := e.(type) {
	case *ast.DotExpression:
		r.use(e.Left, min(use, outline.Changed))
	case *ast.BracketExpression:
		r.use(e.Left, min(use, outline.Changed))
	}
}

func (r *outliner) call(n *ast.CallExpression) {
	c := outline.Call{Span: spanOf(n)}
	r.source.NoteCall(dottedName(n.Callee), len(n.ArgumentList), c.Span)
	for _, arg := range n.ArgumentList {
		said := r.arg(arg)
		said.End = int(arg.Idx1())
		c.Args = append(c.Args, said)
	}
	switch callee := n.Callee.(type) {
	case *ast.Identifier:
		if c.Callee = callee.Name.String(); c.Callee == "__esm" {
			r.lazyModule = find(n, isFunction)
		} else if len(c.Args) > 1 && slices.ContainsFunc(n.ArgumentList[1:], func(arg ast.Expression) bool { return isFunction(arg) }) {
			r.factoryCalls = append(r.factoryCalls, n)
		}
	case *ast.DotExpression:
		switch method := callee.Identifier.Name.String(); {
		case method == "createFunction" && len(c.Args) > 1:
			r.definitions = append(r.definitions, n)
		case method == "assign" && len(c.Args) > 0:
			r.use(n.ArgumentList[0], outline.Changed)
		case outline.Mutates(method):
			r.use(callee.Left, outline.Mutated)
		}
		if !r.isStep(callee, n.ArgumentList) {
			return
		}
	default:
		return
	}
	r.source.Calls = append(r.source.Calls, c)
}

// isStep decides by the object's name or, since a helper may rename it, by the shape of the call.
func (r *outliner) isStep(callee *ast.DotExpression, args []ast.Expression) bool {
	method := callee.Identifier.Name.String()
	if len(args) < 2 || !stepMethod.MatchString(method) {
		return false
	}
	object := strings.Split(dottedName(callee.Left), ".")
	return stepObjectName.MatchString(object[0]) || r.stepObjects[object[0]] || slices.Contains(object, "step") ||
		r.arg(args[0]).Parts != nil && (onlyStepMethod.MatchString(method) || method == "run" && isFunction(args[1]))
}

func (r *outliner) arg(e ast.Expression) (arg outline.Arg) {
	switch e := e.(type) {
	case *ast.Identifier:
		return outline.Arg{Name: e.Name.String()}
	case *ast.StringLiteral:
		return outline.Arg{Parts: []string{e.Value.String()}}
	case *ast.TemplateLiteral:
		for _, element := range e.Elements {
			if e.Tag == nil {
				arg.Parts = append(arg.Parts, element.Parsed.String())
			}
		}
	case *ast.BinaryExpression:
		if e.Operator == token.PLUS {
			return outline.Joined(r.arg(e.Left), r.arg(e.Right))
		}
	case *ast.ObjectLiteral:
		for _, property := range e.Value {
			if keyed, ok := property.(*ast.PropertyKeyed); ok && isText(keyed.Key, "id") {
				return r.arg(keyed.Value)
			} else if short, ok := property.(*ast.PropertyShort); ok && short.Name.Name == "id" {
				return outline.Arg{Name: "id"}
			}
		}
	}
	return arg
}

// place returns a position as events give it.
func (r *outliner) place(offset int) (place outline.Place) {
	at := file.Idx(offset)
	if r.tree.sourceMap == nil {
		return outline.Place{Line: r.tree.Position(at).Line}
	}
	inBundle := r.tree.codePosition(at)
	place.File, _, place.Line, _, _ = r.tree.sourceMap.Source(inBundle.Line, inBundle.Column-1)
	if r.tree.Position(at).Filename == r.tree.Entry {
		place.File = ""
	}
	return place
}

// definitionsOf returns the calls of createFunction that may have made the function with an ID.
func (r *outliner) definitionsOf(id string) []outline.Span {
	var exported []outline.Span
	for _, d := range r.source.Decls {
		for _, local := range r.tree.exports {
			if d.Name == local && d.Scope.From == 0 {
				exported = append(exported, d.Value)
			}
		}
	}
	exported = r.source.Reach(exported...)
	var named, mentioning, unknown []outline.Span
	isID := func(node ast.Node) bool { return isText(node, id) }
	for _, call := range r.definitions {
		switch parts := r.arg(call.ArgumentList[0]).Parts; {
		case slices.Equal(parts, []string{id}):
			named = append(named, spanOf(call))
		case id != "" && len(parts) == 1:
		case id != "" && find(call.ArgumentList[0], isID) != nil:
			mentioning = append(mentioning, spanOf(call))
		case len(exported) == 0 || outline.Within(exported, int(call.Idx0())):
			unknown = append(unknown, spanOf(call))
		}
	}
	for _, call := range r.factoryCalls {
		if slices.Equal(r.arg(call.ArgumentList[0]).Parts, []string{id}) {
			mentioning = append(mentioning, spanOf(call))
		}
	}
	for _, spans := range [][]outline.Span{named, mentioning} {
		if spans != nil {
			return spans
		}
	}
	return unknown
}

func isText(node ast.Node, text string) bool {
	literal, ok := node.(*ast.StringLiteral)
	return ok && literal.Value.String() == text
}
