package goja

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// An inspector looks inside a run, for Options.Lines and Options.Stacks. It
// keeps none of the program's values, so it changes nothing that is collected.
type inspector struct {
	*host
	linesLeft  int
	tooDeep    bool // a line has been left out for that
	stacksLeft int
	scratch    []goja.StackFrame

	running  []*activation // in this task, the innermost last; some may have returned
	resumed  *activation   // the one that this task resumes, if any
	awaiting *activation   // the one that is about to add its reaction
	thrown   thrownValue
}

// An activation is one call of an async function. goja exposes neither its caller
// nor where it waits, so probes record both.
type activation struct {
	caller  *activation
	depth   int          // of goja's stack when it began; 0 once it has been resumed
	waitsAt tracer.Frame // zero unless it is suspended
}

// suspended returns the frames of a and of its callers, where they wait.
func (a *activation) suspended() (frames []tracer.Frame) {
	for calls := 0; a != nil && calls < census.MostCalls; a, calls = a.caller, calls+1 {
		if a.waitsAt.State != "" {
			frames = append(frames, a.waitsAt)
		}
	}
	return frames
}

func (h *host) installInspector() {
	in := &inspector{host: h}
	if h.inspector = in; h.opts.Stacks {
		in.stacksLeft = wire.MostFramed
	}
	if h.opts.Lines {
		in.linesLeft = wire.MostLined
	}
	if !in.active() {
		return
	}
	for name, probe := range map[string]native{
		statementProbe: in.statement, asyncProbe: action(in.began), yieldProbe: in.yielding,
		threwProbe: in.threw, catchProbe: action(in.catching), finallyProbe: action(in.finalizing),
	} {
		h.define(h.vm.GlobalObject(), name, probe)
	}
}

func (in *inspector) active() bool { return in.linesLeft > 0 || in.stacksLeft > 0 }

// stack returns goja's innermost frames, until the next call. Those after the
// host's are left out: they are goja's guess at who awaits.
func (in *inspector) stack() []goja.StackFrame {
	stack := in.vm.CaptureCallStack(census.MostCalls, in.scratch[:0])
	in.scratch = stack
	if end := slices.IndexFunc(stack, func(f goja.StackFrame) bool { return f.SrcName() == trampolineName }); end >= 0 {
		return stack[:end]
	}
	return stack
}

// programFrames leaves out built-ins and the host's own JavaScript.
func (in *inspector) programFrames(stack []goja.StackFrame) (frames []tracer.Frame) {
	for _, f := range stack {
		frame := in.frameOf(f)
		if frame.Func != "" {
			frames = append(frames, frame)
		}
		if frame.Func == topLevelName && in.prog.awaitsAtTop {
			break // below it is only the call that a top-level await is wrapped in
		}
	}
	return frames
}

// framesHere returns the running frames, and then their suspended callers.
func (in *inspector) framesHere() []tracer.Frame {
	frames := in.programFrames(in.stack())
	if len(frames) == 0 {
		return nil
	}
	if in.resumed != nil {
		return append(frames, in.resumed.caller.suspended()...)
	}
	if in.scope.step == nil {
		frames = append(frames, in.scope.run.yields.outside(frames)...)
	}
	return frames
}

// give puts frames on an event, if more events may have them.
func (in *inspector) give(e *tracer.Event, frames []tracer.Frame) {
	if len(frames) == 0 || in.stacksLeft == 0 {
		return
	}
	in.stacksLeft--
	e.Inside = cmp.Or(e.Inside, &tracer.Inside{})
	e.Inside.Frames = frames
}

// emitHere records an event of the function that is running.
func (in *inspector) emitHere(e tracer.Event) {
	frames := in.framesHere()
	for _, frame := range frames {
		if frame.File == "" {
			e.Count, e.Text, e.Line = e.Count+1, cmp.Or(e.Text, frame.Func), cmp.Or(e.Line, frame.Line)
		}
	}
	e.Run = in.scope.run.number
	if s := in.scope.step; s != nil {
		e.Step, e.Repeat = s.Key.ID, s.Key.Repeat
	}
	in.give(&e, frames)
	in.adoptJobs()
	in.recorder.Emit(e)
}

// innermost returns the latest activation that began no deeper than depth, or nil.
func (in *inspector) innermost(depth int) *activation {
	for len(in.running) > 0 {
		last := len(in.running) - 1
		if in.running[last].depth <= depth {
			return in.running[last]
		}
		in.running = in.running[:last]
	}
	return nil
}

// current returns the innermost activation, or nil if none is followed.
func (in *inspector) current() *activation {
	if !in.active() {
		return nil
	}
	return in.innermost(len(in.stack()))
}

func (in *inspector) began() {
	if in.active() {
		depth := len(in.stack())
		caller := in.innermost(depth - 1)
		in.running = append(in.running, &activation{caller: caller, depth: depth})
	}
}

// suspend notes that the running function has reached an await.
func (in *inspector) suspend() {
	if !in.active() {
		return
	}
	stack := in.stack()
	a, frames := in.innermost(len(stack)), in.programFrames(stack)
	if in.awaiting = a; a != nil && len(frames) > 0 {
		a.waitsAt, in.running = frames[0], in.running[:len(in.running)-1]
		a.waitsAt.State = "await"
	}
}

// resume notes that a task resumes a, or no async function if that is nil.
func (in *inspector) resume(a *activation) {
	if in.resumed, in.running = a, in.running[:0]; a != nil {
		a.depth, a.waitsAt = 0, tracer.Frame{}
		in.running = append(in.running, a)
	}
}

// yields are where a generator workflow is suspended, the outermost first.
type yields []tracer.Frame

// outside returns those that have delegated to the running frames, the innermost first.
func (y yields) outside(running []tracer.Frame) (frames []tracer.Frame) {
	for _, frame := range y {
		if slices.ContainsFunc(running, func(f tracer.Frame) bool { return f.Func == frame.Func }) {
			break
		}
		frames = append(frames, frame)
	}
	slices.Reverse(frames)
	return frames
}

func (in *inspector) yielding(call goja.FunctionCall) goja.Value {
	operand, delegates, r := call.Argument(0), call.Argument(1).ToBoolean(), in.scope.run
	if object, _ := operand.(*goja.Object); in.active() && in.scope.step == nil && (delegates || r.outstanding[object] != nil) {
		if frames := in.programFrames(in.stack()); len(frames) > 0 {
			frames[0].State = "yield"
			r.yields = append(r.yields[:len(r.yields.outside(frames))], frames[0])
		}
	}
	return operand
}

const topLevelName = "(top level)"

func (p *program) functionName(frame goja.StackFrame) string {
	if name := frame.FuncName(); name != "<anonymous>" {
		return cmp.Or(p.Names[name], name)
	}
	at := frame.Position()
	for _, function := range slices.Backward(p.Functions) {
		if function.Has(at) {
			return cmp.Or(function.Class, "(anonymous)")
		}
	}
	return topLevelName
}

// A thrownValue is the last that left a try block.
type thrownValue struct {
	text        string // empty once a catch or a finally has begun
	from, again int    // the lines where it was thrown, and thrown again by the probe
}

func (in *inspector) threw(call goja.FunctionCall) goja.Value {
	if in.thrown = (thrownValue{from: in.lastLine, again: in.line()}); in.stacksLeft > 0 {
		in.thrown.text = in.helpers.Glance(call.Argument(0))
	}
	return call.Argument(0)
}

func (in *inspector) catching() {
	in.unwound(tracer.Event{Kind: tracer.Recover, State: tracer.StatePanic, Value: in.thrown.text})
	in.thrown = thrownValue{}
}

func (in *inspector) finalizing() {
	e := tracer.Event{Kind: tracer.Defer, State: tracer.StateReturn}
	if in.thrown.text != "" {
		e.State, in.thrown.text = tracer.StatePanic, ""
	}
	in.unwound(e)
}

// unwound records e while events have frames, so that a loop around a try cannot fill a trace.
func (in *inspector) unwound(e tracer.Event) {
	if in.stacksLeft > 0 && in.line() != 0 {
		in.emitHere(e)
	}
}

// thrownAt returns the line of an exception. One that is no Error has only the
// stack of its last throw, which may be a probe's.
func (h *host) thrownAt(thrown *goja.Exception) int {
	line := h.lineOf(thrown.Stack())
	if in := h.inspector; in.thrown.again == line {
		return cmp.Or(in.thrown.from, line)
	}
	return line
}
