package js

import (
	"cmp"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// A Span is a range of source, with both ends included.
type Span struct{ From, To file.Position }

// Has reports whether a position is in the span.
func (s Span) Has(at file.Position) bool {
	return at.Filename == s.From.Filename && !before(at, s.From) && !before(s.To, at)
}

// Spans are ranges of source.
type Spans []Span

// Has reports whether a position is in any of them.
func (spans Spans) Has(at file.Position) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Has(at) })
}

func before(a, b file.Position) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }

// A FunctionBody is where a function is, with a name for its frames if the runtime has none.
type FunctionBody struct {
	Span
	Name string
}

// Functions returns every function, outer ones first, and what the user calls each name in the code.
func (t *Tree) Functions() (functions []FunctionBody, written map[string]string) {
	written = map[string]string{}
	named := map[ast.Node]bool{}
	add := func(function ast.Node, name string) {
		named[function] = true
		// A statement may begin where its function does, but not where that one's body does.
		functions = append(functions, FunctionBody{Span{t.Position(bodyOf(function).Idx0()), t.Position(function.Idx1() - 1)}, name})
	}
	Walk(BlockAt(0, *t.TopLevel()...), func(node, _ ast.Node) {
		var name *ast.Identifier
		switch n := node.(type) {
		case *ast.FunctionLiteral:
			name = n.Name
		case *ast.ClassLiteral:
			name = n.Name
			for _, element := range n.Body {
				if method, ok := element.(*ast.MethodDefinition); ok && name != nil {
					add(method.Body, t.WrittenName(name)) // of which only the constructor has no name
				}
			}
		case *ast.Binding:
			name, _ = n.Target.(*ast.Identifier)
		}
		if name != nil {
			written[name.Name.String()] = t.WrittenName(name)
		}
		if IsFunction(node) && !named[node] {
			add(node, "(anonymous)")
		}
	})
	return functions, written
}
