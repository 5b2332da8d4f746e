package goja

import (
	"reflect"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/tracer"
)

// statementProbe takes a statement's number, and for each variable a function
// that reads it: only a read can tell whether a let or const has its value yet.
const statementProbe = "%statement"

// A statementSite is one statement of the entry file.
type statementSite struct {
	line  int
	names []string // of the variables in scope
}

func (p *program) probeStatements(tree *js.Tree) {
	tree.BeforeStatements(func(at file.Idx, inScope []js.Variable) ast.Expression {
		site := statementSite{line: tree.Line(at)}
		if site.line == 0 {
			return nil
		}
		arguments := []ast.Expression{&ast.NumberLiteral{Idx: at, Value: int64(len(p.statements))}}
		for _, v := range inScope {
			site.names = append(site.names, v.Written)
			arguments = append(arguments, &ast.ArrowFunctionLiteral{
				Start: at, End: at, ParameterList: &ast.ParameterList{},
				Body: &ast.ExpressionBody{Expression: &ast.Identifier{Name: v.ID.Name, Idx: at}},
			})
		}
		p.statements = append(p.statements, site)
		return js.CallAt(statementProbe, at, arguments...)
	})
}

func (in *inspector) statement(call goja.FunctionCall) goja.Value {
	if !in.mayRecordLine() {
		return nil
	}
	site := in.prog.statements[call.Argument(0).ToInteger()]
	vars := tracer.Vars{}
	for i, read := range argumentsFrom(call, 1) {
		value, err := in.callable(read)(nil)
		if _, unset := err.(*goja.Exception); unset {
			continue
		}
		if check(err); !in.isStepObject(value) {
			vars = append(vars, tracer.Var{Name: site.names[i], Value: in.helpers.Glance(value)})
		}
	}
	in.emitHere(tracer.Event{Kind: tracer.Line, Line: site.line, Inside: &tracer.Inside{Vars: vars}})
	return nil
}

// mayRecordLine counts a line against the limits, and warns as each is passed.
func (in *inspector) mayRecordLine() bool {
	switch in.linesLeft--; {
	case in.linesLeft == -1:
		in.emit(wire.TooLongForLines())
	case in.linesLeft < 0:
	case len(in.stack()) < census.MostCalls:
		return true
	case !in.tooDeep:
		in.tooDeep = true
		in.emit(wire.TooDeepForLines(census.MostCalls))
	}
	return false
}

func (in *inspector) isStepObject(value goja.Value) bool {
	run := in.scope.run.runMethod
	return run != nil && in.helpers.OwnValue(value, "run") == run
}

// goja gives these no class name of their own.
var classesByExport = map[reflect.Type]string{
	reflect.TypeFor[goja.Proxy](): "Proxy", reflect.TypeFor[*goja.Promise](): "Promise",
	reflect.TypeFor[[][2]any](): "Map", reflect.TypeFor[[]any](): "Set",
}

// builtInClass runs none of the program's code.
func builtInClass(o *goja.Object) string {
	class := classesByExport[o.ExportType()]
	if class == "" || class == "Set" && o.ClassName() != "Object" && o.ClassName() != "Set" { // an array is exported as a Set is
		return o.ClassName()
	}
	return class
}
