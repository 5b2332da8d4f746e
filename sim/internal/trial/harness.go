package trial

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/tracer"
)

// An engine in Go declares these for itself, as aliases.
type (
	stepFunc = func(id string, fn func() int) int
	services = interface {
		Load(key string) (value int, found bool)
		Save(key string, value int)
		Settle()
	}
)

// An Engine is a learner's engine in Go.
type Engine = func(workflow func(stepFunc), host services)

// A harness provides the workflow and the services to an engine in Go. Any goroutine may call it.
type harness struct {
	judge    *Judge
	recorder *tracer.Recorder
	census   *census.Census
	latest   atomic.Pointer[chan struct{}] // closed when the next run starts
	waiting  sync.Mutex                    // two goroutines in awaitBlocked would wait for each other
}

// Try runs the plan on an engine, and returns the engine's bug, if it has one.
func Try(engine Engine, plan Plan, recorder *tracer.Recorder) error {
	file := census.FileOf(engine)
	h := &harness{recorder: recorder, census: census.New(recorder, file)}
	h.judge = NewJudge(plan, recorder.Emit, func() (line, goroutine int) {
		self := tracer.Self()
		return self.Line(file), self.ID
	})
	returned := make(chan struct{})
	go func() {
		h.census.Adopt(0) // so that whatever it starts is counted
		defer func() {
			if unwinding() == "goexit" {
				h.judge.Stuck(tracer.Self().Line(file), "Goexit ended the engine's own goroutine. Give each run a goroutine of its own.")
			}
		}()
		for range plan.Starts() {
			engine(h.workflow, h)
			h.judge.Ended()
		}
		close(returned)
	}()
	select {
	case <-returned:
	case <-h.judge.failed:
	}
	if err := h.judge.Err(); err != nil {
		return err
	}
	h.census.Finish(func() {})
	left := slices.DeleteFunc(h.awaitBlocked(), func(g tracer.Goroutine) bool { return g.Line(file) == 0 })
	if len(left) > 0 {
		h.judge.Left(left[0].Line(file), fmt.Sprint(len(left), " of its goroutines blocked"), "Go never collects one: end each when its run is over.")
	}
	return h.judge.Err()
}

// Load returns what was saved under key.
func (h *harness) Load(key string) (value int, found bool) { return h.judge.Load(key) }

// Save keeps a value under key.
func (h *harness) Save(key string, value int) { h.judge.Save(key, strconv.Itoa(value)) }

// Settle returns when every other goroutine is blocked or gone.
func (h *harness) Settle() {
	h.awaitBlocked()
	h.judge.Still()
	if run := h.judge.settled(); run != tracer.NoRun {
		h.census.Settle(run, func() bool { return false })
	}
}

// awaitBlocked returns the other goroutines, once none of them can continue.
func (h *harness) awaitBlocked() []tracer.Goroutine {
	h.waiting.Lock()
	defer h.waiting.Unlock()
	for {
		others := tracer.Goroutines()[1:]
		if !slices.ContainsFunc(others, func(g tracer.Goroutine) bool { return !g.Blocked() || g.State == "IO wait" }) {
			return others
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func (h *harness) workflow(step stepFunc) {
	run := h.judge.Enter()
	h.haltIfFailed()
	replaced := make(chan struct{})
	if earlier := h.latest.Swap(&replaced); earlier != nil {
		close(*earlier)
	}
	h.census.Adopt(run)
	h.judge.plan.perform(func(s Step, parallel bool) { h.call(run, step, s, parallel) })
	if wait := h.judge.Pause(run); wait > 0 {
		select {
		case <-time.After(wait):
		case <-replaced:
			runtime.Goexit()
		}
	}
	h.judge.Return(run)
}

// haltIfFailed keeps a buggy engine from running while its process ends.
func (h *harness) haltIfFailed() {
	if h.judge.Err() != nil {
		select {}
	}
}

// perform is the body of the workflow.
func (p Plan) perform(call func(s Step, parallel bool)) {
	for _, stage := range p.Stages {
		if len(stage) == 1 {
			call(stage[0], false)
			continue
		}
		var branches sync.WaitGroup
		for _, s := range stage {
			branches.Go(func() { call(s, true) })
		}
		branches.Wait()
	}
}

// A promise is held for as long as a call of the engine's step lasts, as sim's is.
type promise struct{ *Call }

func (h *harness) call(run int, step stepFunc, s Step, parallel bool) {
	c, returned := h.judge.Ask(run, s), false
	held := &promise{c}
	runtime.SetFinalizer(held, func(p *promise) { p.Finalized(h.recorder) })
	defer func() {
		if runtime.KeepAlive(held); !returned {
			c.Unwound(unwinding())
		}
		if h.judge.plan.Catches() {
			if thrown := recover(); thrown != nil {
				c.Caught("recover", fmt.Sprintf("the panic (%v)", thrown))
			}
		}
		h.haltIfFailed()
	}()
	value := step(s.ID, func() int {
		if c.Began(); parallel {
			h.awaitBlocked()
		}
		c.Ended()
		h.haltIfFailed()
		return s.Value
	})
	returned = true
	c.Answered(strconv.Itoa(value))
}

// unwinding returns why the calling defer is running: "goexit", or else "panic".
func unwinding() string {
	if strings.Contains(tracer.Self().Stack, "\nruntime.Goexit(") {
		return "goexit"
	}
	return "panic"
}

// SimFile is the part of package sim that is shown beside a learner's engine.
const SimFile = "sim/step.go"

// OnSim runs the plan on package sim. As with a learner's engine, an event's
// line is the engine's and not the workflow's: it is one of [SimFile].
func OnSim(plan Plan, record func(tracer.Event)) error {
	file := census.FileOf(sim.Permanent)
	opts := sim.Options{Memo: sim.MapMemo{}, Recorder: tracer.NewRecorder(func(e tracer.Event) {
		switch e.Line = tracer.Self().Line(file); {
		case e.Kind == tracer.Parked:
			e.Line = tracer.Goroutine{Stack: e.Stack}.Line(file)
		case e.Code == tracer.CodeLeak:
			e.Text = fmt.Sprint("sim parks each run forever, which leaves ", e.Count, " goroutines.")
		}
		record(e)
	})}
	return sim.Run(func(ctx *sim.Context) error {
		plan.perform(func(s Step, _ bool) {
			_, _ = sim.Step(ctx, s.ID, func() (int, error) { return s.Value, nil }) // it cannot fail
		})
		return nil
	}, opts)
}
