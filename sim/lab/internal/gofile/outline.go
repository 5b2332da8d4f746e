package gofile

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reentry/sim/internal/outline"
)

// idArgument says which argument of each of sim's step functions is the ID.
var idArgument = map[string]int{"Step": 1, "Sleep": 1, "Wait": 1, "OnStep": 0, "OnSleep": 0, "OnEvent": 0}

// Outline returns the steps that the file's workflow can reach.
func (f *File) Outline() *outline.Outline {
	r := outliner{File: f, uses: map[*ast.Ident]outline.Use{}}
	r.source.Place = func(at int) outline.Place { return outline.Place{Line: f.positions.Position(token.Pos(at)).Line} }
	ast.PreorderStack(f.tree, nil, r.visit)
	var roots []outline.Span
	for _, d := range r.source.Decls {
		if d.Name == f.entry.Name || d.Name == "init" {
			roots = append(roots, d.Value)
		}
	}
	return r.source.Outline(roots...)
}

type outliner struct {
	*File
	source outline.Source
	uses   map[*ast.Ident]outline.Use // of names that are yet to be visited
}

func spanOf(node ast.Node) outline.Span {
	return outline.Span{From: int(node.Pos()), To: int(node.End())}
}

func (r *outliner) visit(node ast.Node, above []ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl: // a method counts as mentioned wherever its name is
		r.declare(n.Name, n, above)
	case *ast.ValueSpec:
		for i, name := range n.Names {
			r.declare(name, valueAt(n.Values, i), above)
		}
	case *ast.Field:
		if _, isStruct := above[len(above)-2].(*ast.StructType); !isStruct {
			for _, name := range n.Names {
				r.declare(name, nil, above)
			}
		}
	case *ast.AssignStmt:
		for i, left := range n.Lhs {
			if name, isName := left.(*ast.Ident); isName && n.Tok == token.DEFINE {
				r.declare(name, valueAt(n.Rhs, i), above)
			} else {
				r.use(left, outline.Assigned)
				r.source.Assignments = append(r.source.Assignments, spanOf(n))
			}
		}
	case *ast.RangeStmt:
		if r.isMap(n.X) && !sortsNext.MatchString(r.File.source[r.positions.Position(n.End()).Offset:]) {
			r.source.Unsaved = append(r.source.Unsaved, outline.Unsaved{Kind: outline.MapOrder, Span: spanOf(n), Text: types.ExprString(n.X)})
		}
	case *ast.IncDecStmt:
		r.use(n.X, outline.Assigned)
	case *ast.UnaryExpr:
		// The engine fills in the result of a case of sim.Select on every replay.
		if call, _ := above[len(above)-1].(*ast.CallExpr); n.Op == token.AND && (call == nil || !r.isOfSim(call.Fun)) {
			r.use(n.X, outline.Mutated)
		}
	case *ast.ReturnStmt:
		r.source.Returns = append(r.source.Returns, spanOf(n))
	case *ast.CallExpr:
		r.call(n)
	case *ast.Ident:
		if use := r.uses[n]; use >= outline.Read {
			r.source.Mentions = append(r.source.Mentions, outline.Mention{Name: n.Name, At: int(n.Pos()), Use: use})
		}
	}
	return true
}

var (
	sortsNext = regexp.MustCompile(`^\s*(sort\.|slices\.Sort)`)
	makesMap  = regexp.MustCompile(`^(map\[|maps\.(All|Keys|Values)\(|sim\.\w+(\[map\[|\(.*\sfunc\(\) \(map\[))`)
)

// isMap reads the text too, because nothing that comes from a package has a type here.
func (r *outliner) isMap(e ast.Expr) bool {
	if t := r.names.TypeOf(e); t != nil && strings.HasPrefix(t.Underlying().String(), "map[") {
		return true
	}
	hasMap := func(s outline.Span) bool {
		return s.From > 0 && makesMap.MatchString(r.File.source[r.positions.Position(token.Pos(s.From)).Offset:])
	}
	return hasMap(spanOf(e)) || slices.ContainsFunc(r.source.Decls, func(d *outline.Decl) bool { return d.Name == types.ExprString(e) && hasMap(d.Value) })
}

func valueAt(values []ast.Expr, i int) ast.Node {
	if len(values) == 0 {
		return nil
	}
	return values[min(i, len(values)-1)]
}

func (r *outliner) declare(name *ast.Ident, value ast.Node, above []ast.Node) {
	d := &outline.Decl{Name: name.Name, Scope: spanOf(r.tree)}
	for _, node := range above {
		switch node.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			d.Scope = spanOf(node)
		}
	}
	if value != nil {
		d.Value = spanOf(value)
	}
	var params []*ast.Field
	switch v := value.(type) {
	case *ast.FuncDecl:
		params, d.IsFunc = v.Type.Params.List, true
	case *ast.FuncLit:
		params, d.IsFunc = v.Type.Params.List, true
	case *ast.CallExpr:
		d.Foreign = r.importedName(v.Fun) != ""
	}
	for _, field := range params {
		for _, param := range field.Names {
			d.Params = append(d.Params, param.Name)
		}
	}
	r.source.Decls, r.uses[name] = append(r.source.Decls, d), outline.Read-1 // it is no mention
}

// use notes what is done to the variable that an expression begins with.
func (r *outliner) use(e ast.Expr, use outline.Use) {
	switch e := e.(type) {
	case *ast.Ident:
		r.uses[e] = use
	case *ast.SelectorExpr:
		r.use(e.X, min(use, outline.Changed))
	case *ast.IndexExpr:
		r.use(e.X, min(use, outline.Changed))
	case *ast.StarExpr:
		r.use(e.X, min(use, outline.Changed))
	}
}

func (r *outliner) call(n *ast.CallExpr) {
	c, callee := outline.Call{Span: spanOf(n)}, n.Fun
	r.source.NoteCall(types.ExprString(callee), len(n.Args), c.Span)
	if generic, ok := callee.(*ast.IndexExpr); ok {
		callee = generic.X
	}
	for _, arg := range n.Args {
		said := r.arg(arg)
		said.End = int(arg.End())
		c.Args = append(c.Args, said)
	}
	switch callee := callee.(type) {
	case *ast.Ident:
		c.Callee = callee.Name
	case *ast.SelectorExpr:
		if c.Callee = callee.Sel.Name; outline.Mutates(c.Callee) {
			r.use(callee.X, outline.Mutated)
		}
	default:
		return
	}
	if i, isStep := idArgument[c.Callee]; isStep && r.isOfSim(callee) && i < len(c.Args) {
		c.Callee, c.Args = "", c.Args[i:i+1]
	}
	r.source.Calls = append(r.source.Calls, c)
}

// isOfSim reports whether a name is one of package sim's.
func (f *File) isOfSim(name ast.Expr) bool {
	if id, isName := name.(*ast.Ident); isName { // as a dot import gives
		return f.names.Uses[id] == nil
	}
	return strings.HasPrefix(f.importedName(name), simPath+".")
}

func (r *outliner) arg(e ast.Expr) outline.Arg {
	switch e := e.(type) {
	case *ast.Ident:
		return outline.Arg{Name: e.Name}
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return outline.Arg{Parts: []string{text}}
		}
	case *ast.BinaryExpr:
		return outline.Joined(r.arg(e.X), r.arg(e.Y))
	}
	return outline.Arg{}
}
