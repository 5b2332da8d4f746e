package goja

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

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
			vars = append(vars, tracer.Var{Name: site.names[i], Value: in.values.preview(value)})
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
	object, ok := value.(*goja.Object)
	run := in.scope.run.runMethod
	return ok && run != nil && in.values.own(object, "run") == run
}

// How much of a value is shown.
const (
	briefRunes   = 80
	briefItems   = 8
	previewDepth = 3
)

// A previewer turns values into short text, and runs none of the program's code
// to do so: no getter, trap or toString, and no built-in that it has replaced.
type previewer struct {
	*host
	describe    goja.Value                  // Object.getOwnPropertyDescriptor
	collections map[*goja.Object]collection // by prototype
}

// A collection is how to read a Map or a Set.
type collection struct {
	size, entries, next goja.Value
	keyed               bool
}

// newPreviewer must be called before the program runs.
func newPreviewer(h *host) previewer {
	b := previewer{h, h.vm.Get("Object").ToObject(h.vm).Get("getOwnPropertyDescriptor"), map[*goja.Object]collection{}}
	for _, class := range []string{"Map", "Set"} {
		empty, err := h.vm.New(h.vm.Get(class))
		check(err)
		entries := empty.Get("entries")
		b.collections[empty.Prototype()] = collection{
			size:    h.call(b.describe, empty.Prototype(), h.vm.ToValue("size")).ToObject(h.vm).Get("get"),
			entries: entries, next: h.callOn(empty, entries).ToObject(h.vm).Get("next"), keyed: class == "Map",
		}
	}
	return b
}

func (b previewer) preview(v goja.Value) string {
	text := "…"
	_ = b.vm.Try(func() { text = b.show(v, previewDepth) }) // such as an object that only inherits from a Map
	if runes := []rune(text); len(runes) > briefRunes {
		return string(runes[:briefRunes-1]) + "…"
	}
	return text
}

func (b previewer) show(v goja.Value, depth int) string {
	switch v := v.(type) {
	case nil:
		return "(getter)"
	case *goja.Object:
		return b.object(v, depth-1)
	case *goja.Symbol:
		return "Symbol(" + v.String() + ")"
	case goja.String:
		return strconv.Quote(v.Substring(0, min(v.Length(), briefRunes)).String())
	}
	switch n := v.Export().(type) {
	case *big.Int:
		return n.String() + "n"
	case float64:
		if n == 0 && math.Signbit(n) {
			return "-0"
		}
	}
	return v.String()
}

func (b previewer) object(o *goja.Object, depth int) string {
	if isProxy(o) {
		return "Proxy"
	}
	if _, ok := goja.AssertFunction(o); ok {
		return strings.TrimSpace("function " + b.text(o, "name"))
	}
	class, items := b.classOf(o)
	switch promise := asPromise(o); {
	case promise != nil && promise.State() == goja.PromiseStatePending:
		return "Promise {pending}"
	case promise != nil:
		state := map[goja.PromiseState]string{goja.PromiseStateRejected: "rejected: "}[promise.State()]
		return "Promise {" + listed(1, depth, func(int) string { return state + b.show(promise.Result(), depth) }) + "}"
	case o.ClassName() == "Error":
		return strings.TrimSuffix(cmp.Or(b.text(o, "name"), class)+": "+b.text(o, "message"), ": ")
	case o.ClassName() == "Date":
		if date, ok := o.Export().(time.Time); ok {
			return date.UTC().Format("2006-01-02T15:04:05.000Z")
		}
		return "Invalid Date"
	case items != nil:
		iterator := b.callOn(o, items.entries)
		return class + " {" + listed(int(b.callOn(o, items.size).ToInteger()), depth, func(int) string {
			entry := elements(b.callOn(iterator, items.next).ToObject(b.vm).Get("value").ToObject(b.vm))
			if items.keyed {
				return b.show(entry[0], depth) + " => " + b.show(entry[1], depth)
			}
			return b.show(entry[0], depth)
		}) + "}"
	case o.ClassName() == "Array":
		return "[" + listed(int(o.Get("length").ToInteger()), depth, func(i int) string { return b.show(b.own(o, strconv.Itoa(i)), depth) }) + "]"
	case o.ClassName() != "Object" || o.ExportType().Kind() == reflect.Slice: // a typed array has a key for each byte
		return cmp.Or(class, o.ClassName())
	}
	keys := o.Keys()
	fields := listed(len(keys), depth, func(i int) string { return keys[i] + ": " + b.show(b.own(o, keys[i]), depth) })
	return strings.TrimPrefix(cmp.Or(class, "Object")+" {", "Object ") + fields + "}"
}

// listed shows the first few of count items.
func listed(count, depth int, item func(int) string) string {
	if depth < 0 && count > 0 {
		return "…"
	}
	var shown []string
	for length := 0; len(shown) < min(count, briefItems) && length < briefRunes; {
		shown = append(shown, item(len(shown)))
		length += len(shown[len(shown)-1])
	}
	if len(shown) < count {
		shown = append(shown, fmt.Sprintf("… %d more", count-len(shown)))
	}
	return strings.Join(shown, ", ")
}

// classOf returns the name of an object's class, and its collection if it is one.
func (b previewer) classOf(o *goja.Object) (name string, items *collection) {
	for link := o.Prototype(); link != nil && !isProxy(link); link = link.Prototype() {
		if constructor, ok := b.own(link, "constructor").(*goja.Object); ok && name == "" {
			name = b.text(constructor, "name")
		}
		if c, ok := b.collections[link]; ok {
			return name, &c
		}
	}
	return name, nil
}

// own returns the value of an object's own property, or nil if reading it would run code.
func (b previewer) own(o *goja.Object, key string) goja.Value {
	if isProxy(o) {
		return nil
	}
	descriptor, ok := b.call(b.describe, o, b.vm.ToValue(key)).(*goja.Object)
	switch {
	case !ok:
		return goja.Undefined()
	case slices.Contains(descriptor.Keys(), "value"):
		return descriptor.Get("value")
	}
	return nil
}

// text returns an own property that is a string, and otherwise "".
func (b previewer) text(o *goja.Object, key string) string {
	if s, ok := b.own(o, key).(goja.String); ok {
		return s.String()
	}
	return ""
}

func isProxy(o *goja.Object) bool { return o.ExportType() == reflect.TypeFor[goja.Proxy]() }
