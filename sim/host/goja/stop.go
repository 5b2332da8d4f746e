package goja

import (
	"errors"
	"sync"
	"time"

	"github.com/dop251/goja/ast"

	"reentry/sim/internal/async"
	"reentry/sim/js"
)

var errStopped = errors.New("stopped")

// watchStop interrupts the program when Options.Stop is closed, until end is called.
func (h *host) watchStop() (end func()) {
	ended := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		select {
		case <-h.opts.Stop:
			h.vm.Interrupt(errStopped)
		case <-ended:
		}
	})
	return func() {
		close(ended)
		watching.Wait()
		if h.crash == nil {
			h.vm.ClearInterrupt()
		}
	}
}

// sleepUntil waits for a timer, and reports false if the program was stopped first.
func (h *host) sleepUntil(t *timer) bool {
	if wait := time.Until(t.notBefore); wait > 0 {
		select {
		case <-time.After(wait):
		case <-h.opts.Stop:
			h.Halt(async.Stop(async.Place{Line: t.line}, t.text))
		}
	}
	return h.crash == nil
}

// placeEndlessLoop gives a position to the code of a loop that has no test, or
// a constant one. goja would count it to the statement before.
func placeEndlessLoop(loop ast.Node) {
	var test ast.Expression
	switch n := loop.(type) {
	case *ast.ForStatement:
		test = n.Test
	case *ast.WhileStatement:
		test = n.Test
	case *ast.DoWhileStatement:
		test = n.Test
	default:
		return
	}
	switch test.(type) {
	case nil, *ast.BooleanLiteral, *ast.NumberLiteral:
		body, at := js.LoopBody(loop), loop.Idx0()
		*body = js.BlockAt(at, &ast.ExpressionStatement{Expression: &ast.Identifier{Name: lineProbe, Idx: at}}, *body)
	}
}
