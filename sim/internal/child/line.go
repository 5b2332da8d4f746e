package child

import (
	"strings"

	"reentry/sim"
	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/observe/glance"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// Line records that a statement is about to run. Names has a word for each
// variable, and each is a pointer, of whatever type.
func Line(names string, variables []any) {
	p := inside.Load()
	if p == nil || !p.job.Lines {
		return
	}
	if p.events.Load() >= wire.MostLined {
		p.tooLong.Do(func() { parent.recorder.Emit(wire.TooLongForLines()) })
		return
	}
	frames := p.stack()
	if frames == nil {
		p.tooDeep.Do(func() { parent.recorder.Emit(wire.TooDeepForLines(census.MostCalls)) })
		return
	}
	e := p.event(tracer.Line, siteOf(frames))
	e.Inside = &tracer.Inside{Vars: p.read(strings.Fields(names), variables)}
	parent.recorder.Emit(e)
}

func (p *probe) read(names []string, variables []any) tracer.Vars {
	vars := make(tracer.Vars, 0, len(names))
	for i, variable := range variables {
		if _, isContext := variable.(**sim.Context); !isContext {
			vars = append(vars, tracer.Var{Name: names[i], Value: p.glance(variable)})
		}
	}
	return vars
}

// glance holds p.mu, which a second goroutine needs before its first statement.
// So none can begin to write a map that is being read.
func (p *probe) glance(pointer any) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return glance.At(pointer, p.parallel || !p.job.Lines)
}
