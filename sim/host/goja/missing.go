package goja

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"reentry/sim/js"
	"reentry/tracer"
)

const missingGlobals = `require module exports __dirname __filename
	Atomics Buffer Intl SharedArrayBuffer WebAssembly
	fetch Blob File FormData Headers Request Response WebSocket Crypto CryptoKey SubtleCrypto
	BroadcastChannel CustomEvent Event EventTarget MessageChannel MessageEvent MessagePort
	Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
	PerformanceObserverEntryList PerformanceResourceTiming
	ByteLengthQueuingStrategy CountQueuingStrategy CompressionStream DecompressionStream
	ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
	ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream
	TransformStream TransformStreamDefaultController
	WritableStream WritableStreamDefaultController WritableStreamDefaultWriter`

// A fallback is added to an object's prototype chain, so it is asked only for
// properties that the object does not have. A variable or a polyfill therefore comes first.
type fallback struct {
	host    *host
	prefix  string            // of each name, in a message
	lacking []string          // what Node has here and goja does not
	lazy    map[string]string // the file of node/ that provides a name
}

func (h *host) addFallback(object *goja.Object, prefix, lacking string, lazy map[string]string) {
	behind := h.vm.NewDynamicObject(&fallback{h, prefix, strings.Fields(lacking), lazy})
	check(behind.SetPrototype(object.Prototype()))
	check(object.SetPrototype(behind))
}

// Get ends the program at a missing name, unless the program is only testing for it.
// It does not throw, because a catch would hide the cause and a step would save it.
func (b *fallback) Get(name string) goja.Value {
	h := b.host
	if file, ok := b.lazy[name]; ok {
		provided := h.node.Get("provided").ToObject(h.vm)
		if provided.Get(name) == nil {
			h.install(file)
		}
		return provided.Get(name)
	}
	if !slices.Contains(b.lacking, name) {
		return nil
	}
	if !h.isAt(h.prog.featureTests.read[name]) && !h.isAt(h.prog.featureTests.computed) {
		h.needsNode(b.prefix + name)
	}
	return goja.Undefined()
}

// Has is true for a missing name too. Otherwise a missing global would throw a ReferenceError before Get is called.
func (b *fallback) Has(name string) bool {
	return b.lazy[name] != "" || slices.Contains(b.lacking, name) && !b.host.isAt(b.host.prog.featureTests.in[name])
}

func (*fallback) Set(string, goja.Value) bool { return false }
func (*fallback) Delete(string) bool          { return true }
func (*fallback) Keys() []string              { return nil }

func (h *host) unsupported(text string) { h.fail(tracer.CodeUnsupported, h.line(), text) }

func (h *host) needsNode(what string) {
	h.unsupported(what + " is not supported by the built-in JavaScript engine: use --runtime node")
}

// isAt reports whether the innermost JavaScript that is running is in one of the spans.
func (h *host) isAt(spans js.Spans) bool {
	for _, frame := range h.vm.CaptureCallStack(2, nil) {
		if at := frame.Position(); at.Line != 0 {
			return spans.Has(at)
		}
	}
	return false
}

// featureTests are the places where a program may be asking only whether something exists.
type featureTests struct {
	read     map[string]js.Spans // as in typeof x, !a.x, a.x?.() and a.x ??= b
	in       map[string]js.Spans // "x" in a
	computed js.Spans            // typeof a[x]
}

func findFeatureTests(t *js.Tree) featureTests {
	found := featureTests{read: map[string]js.Spans{}, in: map[string]js.Spans{}}
	note := func(spans map[string]js.Spans, name string, node ast.Node) {
		spans[name] = append(spans[name], js.Span{From: t.Position(node.Idx0()), To: t.Position(node.Idx1() - 1)})
	}
	var tested func(ast.Expression)
	tested = func(e ast.Expression) {
		switch e := e.(type) {
		case *ast.Identifier:
			note(found.read, e.Name.String(), e)
		case *ast.DotExpression:
			note(found.read, e.Identifier.Name.String(), e)
		case *ast.BracketExpression:
			found.computed = append(found.computed, js.Span{From: t.Position(e.LeftBracket), To: t.Position(e.LeftBracket)})
		case *ast.OptionalChain:
			tested(e.Expression)
		case *ast.BinaryExpression:
			if isLogical(e.Operator) {
				tested(e.Right)
			}
		}
	}
	js.Walk(t.Program, func(node, _ ast.Node) {
		tested(testedBy(node))
		if n, ok := node.(*ast.BinaryExpression); ok && n.Operator == token.IN {
			if name, ok := n.Left.(*ast.StringLiteral); ok {
				note(found.in, name.Value.String(), n)
			}
		}
	})
	return found
}

// testedBy returns the operand of node that may well be undefined, or nil.
func testedBy(node ast.Node) ast.Expression {
	switch n := node.(type) {
	case *ast.IfStatement:
		return n.Test
	case *ast.ConditionalExpression:
		return n.Test
	case *ast.Optional:
		return n.Expression
	case *ast.UnaryExpression:
		if n.Operator == token.TYPEOF || n.Operator == token.NOT {
			return n.Operand
		}
	case *ast.AssignExpression:
		if isLogical(n.Operator) {
			return n.Left
		}
	case *ast.BinaryExpression:
		if isLogical(n.Operator) || n.Comparison && isNothing(n.Right) {
			return n.Left
		}
	}
	return nil
}

func isLogical(operator token.Token) bool {
	return operator == token.LOGICAL_AND || operator == token.LOGICAL_OR || operator == token.COALESCE
}

func isNothing(e ast.Expression) bool {
	_, isNull := e.(*ast.NullLiteral)
	unary, _ := e.(*ast.UnaryExpression)
	return isNull || js.IsNamed(e, "undefined") || unary != nil && unary.Operator == token.VOID
}
