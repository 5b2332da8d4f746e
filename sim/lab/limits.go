package lab

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"reentry/tracer"
)

// usage is how much of its limits an action has used.
type usage struct {
	events, output int64
	text           int64         // in events other than prints
	time           time.Duration // by the processes that have ended
}

// maxText bounds the parent's memory when there are a few huge events.
const maxText = 256 << 20

// IsProgress reports whether an event shows that a workflow is moving through its steps.
func IsProgress(kind tracer.Kind) bool {
	return kind == tracer.MemoHit || kind == tracer.MemoMiss || kind == tracer.Enter || kind == tracer.StepRun || kind == tracer.MemoSave
}

// hasStalled reports whether a run has passed its [Simulation.StallLimit].
func (v *invocation) hasStalled() bool {
	r, last := v.session.spec.Simulation, time.Duration(v.progressed.Load())*time.Microsecond
	return r != nil && r.StallLimit > 0 && last > 0 && v.session.elapsed+time.Since(v.began)-last > r.StallLimit
}

func (v *invocation) count(e tracer.Event) error {
	v.used.events++
	if e.Kind == tracer.Return {
		v.progressed.Store(0)
	} else if IsProgress(e.Kind) {
		v.progressed.Store(int64(v.micros))
	}
	switch e.Kind {
	case tracer.MemoHit, tracer.Finalized: // a trace keeps each ID once
	case tracer.Print:
		v.used.output += int64(len(e.Text)) + 1
	default:
		v.used.text += int64(len(e.Step) + len(e.Text) + len(e.Value) + len(e.Stack))
	}
	return v.checkLimits(tracer.Event{File: e.File, Line: e.Line})
}

func (v *invocation) checkLimits(at tracer.Event) error {
	limits := &v.session.spec.Limits
	switch {
	case v.used.output > limits.Output:
		return v.stopAt(at, tracer.CodeOutput, "its output passed the limit of "+formatBytes(limits.Output))
	case v.used.events > limits.Events:
		return v.stopAt(at, tracer.CodeEvents, fmt.Sprintf("it passed the limit of %d events", limits.Events))
	case v.used.text > maxText:
		return v.stopAt(at, tracer.CodeEvents, "the text of its events passed the limit of "+formatBytes(maxText))
	}
	return nil
}

var canceledEvent = tracer.Event{Kind: tracer.Stop, Run: tracer.NoRun, Code: tracer.CodeCancelled, Text: "it was cancelled"}

// watch enforces the limits that events don't show: time and memory. It returns when the job ends.
func (v *invocation) watch(ctx context.Context) {
	limits, memoryCheckPeriod := v.session.spec.Limits, 10*time.Millisecond
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		memoryCheckPeriod *= 10 // each check starts a process
	}
	timeUp, memoryCheck := time.After(max(limits.Time-v.used.time, 0)), time.Tick(memoryCheckPeriod)
	var deadline, grace <-chan time.Time
	entered, canceled := v.entered, ctx.Done()
	stop := func(limit tracer.Code, text string) {
		v.end(tracer.Event{Kind: tracer.Stop, Code: limit, Text: text}, nil)
		v.child.Quit() // so that it reports where it was
		timeUp, memoryCheck, grace = nil, nil, time.After(2*time.Second)
	}
	for {
		select {
		case <-v.child.Exited():
			return
		case <-v.over:
			return
		case <-entered:
			if entered = nil; v.deadline > 0 {
				deadline = time.After(v.deadline)
			}
		case <-deadline:
			v.end(tracer.Event{Kind: tracer.Crash, Code: tracer.CodeKilled, Text: fmt.Sprint("killed at its deadline of ", v.deadline)}, nil)
			v.child.Kill()
		case <-timeUp:
			stop(tracer.CodeTime, fmt.Sprint("it passed the time limit of ", limits.Time))
		case <-memoryCheck:
			if v.child.Memory(int(v.nodeID.Load())) > limits.Memory {
				stop(tracer.CodeMemory, "it passed the memory limit of "+formatBytes(limits.Memory))
			} else if v.hasStalled() {
				stop(tracer.CodeTime, fmt.Sprint("it reached no step for ", v.session.spec.Simulation.StallLimit.Round(time.Millisecond)))
			}
		case <-grace:
			v.child.Kill()
		case <-canceled:
			canceled = nil
			v.end(canceledEvent, ctx.Err())
			v.child.Kill()
		}
	}
}

func formatBytes(n int64) string {
	for i, unit := range []string{"GB", "MB", "KB"} {
		if size := int64(1) << (30 - 10*i); n >= size {
			return strings.TrimSuffix(strconv.FormatFloat(float64(n)/float64(size), 'f', 1, 64), ".0") + " " + unit
		}
	}
	return fmt.Sprint(n, " bytes")
}
