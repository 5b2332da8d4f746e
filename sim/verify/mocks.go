package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/sim/mock"
	"reentry/tracer"
)

// verifiersFor returns a verifier for each mock world of an input.
func (s *search) verifiersFor(ctx context.Context, input json.RawMessage) (verifiers []*verifier, err error) {
	if s.Function == "" && lab.IsEngine(s.Program) {
		return nil, ErrNoWorkflow
	}
	searcher := verifier{search: s, input: input, mocks: &mock.World{}}
	function, worlds, err := s.Lab.FindMocks(ctx, searcher.spec(Trial{}, lab.Simulation{Pool: s.pool}))
	s.used[function] = append(s.used[function], worlds...)
	planned := map[site]bool{}
	for i := range worlds {
		verifiers = append(verifiers, &verifier{search: s, input: input, mocks: &worlds[i], planned: planned, isExtra: i > 0})
		for step := range worlds[i].Results {
			s.advise("Step %q was given a mock result in some schedules, since the function could not get past it with mock values.", shorten(step))
		}
	}
	return verifiers, err
}

// requestsIn returns the mocked calls of a step or, for the zero key, those outside any step.
func (x *execution) requestsIn(step sim.Key) []tracer.Event {
	return slices.DeleteFunc(slices.Clone(x.requests), func(e tracer.Event) bool { return keyOf(e) != step })
}

// failedCalls returns schedules in which a step fails halfway: each fails one call that comes after an effect.
func (v *verifier) failedCalls(base schedule, x *execution, name string, step sim.Key) (schedules []schedule) {
	afterEffect, tried := false, map[string]bool{}
	for _, e := range x.requestsIn(step) {
		if v.planned[site{line: lineOf(e)}] = true; afterEffect && !tried[e.Text] {
			schedules = append(schedules, base.with(name, FailOnce, "fail "+lab.Word(e.Text)+" 1"))
		}
		tried[e.Text] = true
		afterEffect = afterEffect || slices.ContainsFunc(x.effects, func(done effect) bool { return done.Text == e.Text && done.Code != tracer.CodeRepeatable })
	}
	return schedules
}

// hasSparseMocks reports whether the workflow was given a mock value that is missing or empty, which may be why it crashed.
func (v *verifier) hasSparseMocks(x *execution) bool {
	return bytes.Contains(v.mocks.Input, []byte("null")) && !bytes.Contains(v.input, []byte("null")) || len(v.mocks.Results) > 0 ||
		slices.ContainsFunc(x.requests, func(e tracer.Event) bool { return e.Code == tracer.CodeSparse })
}

// withOutsideCalls adds what the calls outside steps show. A read whose answer
// changed is the cause of a divergence, and a write may undo a step's.
func (v *verifier) withOutsideCalls(ctx context.Context, x *execution, found []Finding) ([]Finding, error) {
	suspects := slices.DeleteFunc(x.requestsIn(sim.Key{}), func(e tracer.Event) bool { return e.Code != tracer.CodeChanged && e.Code != tracer.CodeUndoes })
	if len(suspects) == 0 {
		return found, nil
	}
	reference, err := v.reference(ctx, x)
	if err != nil || reference.outcome == tracer.Stopped {
		return found, err
	}
	for _, e := range suspects {
		at, diverged := lineOf(e), slices.IndexFunc(found, Finding.isDivergence)
		rewrites := func(later tracer.Event) bool {
			return later.Text == e.Text && later.Micros >= e.Micros && lineOf(later) != at
		}
		switch {
		case slices.ContainsFunc(reference.requests, func(same tracer.Event) bool { return lineOf(same) == at && same.Code == e.Code }):
		case e.Code == tracer.CodeUndoes && !slices.ContainsFunc(x.requests, rewrites):
			found = append(found, newFinding(tracer.CodeRepeatedEffect, at, fmt.Sprintf("The write %q is outside any step, so every replay repeats it. "+
				"Here it replaced what a later step had written. Move it into a step.", shorten(e.Text)), cause{line: at}))
		case e.Code == tracer.CodeChanged && diverged >= 0 && found[diverged].Code != tracer.CodeStaleRead:
			found[diverged] = newFinding(tracer.CodeStaleRead, at, fmt.Sprintf("The read %q is outside any step, and a step changes what it reads. "+
				"A replay gets the new answer, and behaves differently from an uninterrupted run. Move the read into a step, so that every replay gets the first answer.",
				shorten(e.Text)), append(found[diverged].causes, cause{line: at})...)
		}
	}
	return found, nil
}
