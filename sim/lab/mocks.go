package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"reentry/sim/mock"
	"reentry/tracer"
)

// FindMocks searches for mock values that lead the spec's workflow to all of its steps, and returns them with
// the ID of its Inngest function, if it is one. The first world reaches the most. The spec needs a simulation.
// Only a sealed program in Node is searched: any other gets one empty world.
func (l Lab) FindMocks(ctx context.Context, spec Spec) (function string, worlds []mock.World, err error) {
	saved := spec.Simulation.Saved
	if function = spec.Function; len(saved[function]) == 0 { // with saved worlds, this only finds the function's ID
		function, worlds, err = l.searchMocks(ctx, spec)
	}
	if saved == nil || err != nil {
		return function, worlds, err
	}
	if worlds = saved.For(function, spec.Input); len(worlds) == 0 {
		err = &Refusal{Text: fmt.Sprintf("the file of mocks has nothing for %q: add it with reentry verify --save-mocks", cmp.Or(function, spec.Program.File))}
	}
	return function, worlds, err
}

func (l Lab) searchMocks(ctx context.Context, spec Spec) (function string, _ []mock.World, _ error) {
	simulation := *spec.Simulation
	simulation.FindsMocks, simulation.Mocks = false, mock.World{}
	spec.Simulation, spec.DB, spec.Durable, spec.Lines, spec.Stacks, spec.Holders = &simulation, "", false, false, false, false
	spec.Limits.Time = 6 * spec.Limits.orDefaults().Time // it makes hundreds of runs
	s, err := l.Open(ctx, spec)
	if err != nil {
		return "", nil, err
	}
	if s.code.runtime != Node || s.code.interrupt == "" || !simulation.sealed() {
		return spec.Function, []mock.World{{Input: spec.Input}}, s.Close()
	}
	s.searchesMocks = true
	if err := errors.Join(s.Finish(ctx, Action{}), s.Close()); err != nil {
		return "", nil, err
	}
	worlds := []mock.World{{}} // a program that fails to load, or hangs, will do the same in its first run
	if summary := s.trace.Summary; summary.Outcome == tracer.Completed {
		if err := json.Unmarshal([]byte(s.hiddenResult(summary.Result)), &worlds); err != nil {
			return "", nil, fmt.Errorf("reading the mock values: %w", err)
		}
	}
	return s.function, worlds, nil
}

// withMocks returns the spec with the input and the results of its mock world.
func (l Lab) withMocks(ctx context.Context, spec Spec) (Spec, error) {
	if spec.Simulation == nil {
		return spec, nil
	}
	simulation := *spec.Simulation
	if simulation.FindsMocks {
		_, worlds, err := l.FindMocks(ctx, spec)
		if err != nil {
			return spec, err
		}
		simulation.Mocks = worlds[0]
	}
	if simulation.Mocks.Input != nil { // it has the fields of the spec's own input too
		spec.Input = simulation.Mocks.Input
	}
	results := map[string]json.RawMessage{}
	maps.Copy(results, simulation.Mocks.Results)
	maps.Copy(results, spec.Results)
	spec.Simulation, spec.Results = &simulation, results
	return spec, nil
}

// Functions returns the IDs of the program's Inngest functions. It loads the file, and runs none of them.
func (l Lab) Functions(ctx context.Context, spec Spec) ([]string, error) {
	if spec.Function = "\x00"; spec.Simulation != nil { // no function has that ID, so the refusal lists them
		simulation := *spec.Simulation
		simulation.FindsMocks, spec.Simulation = false, &simulation
	}
	s, err := l.Open(ctx, spec)
	if err == nil {
		s.searchesMocks = true // for the variables that it reads as it loads
		if err = errors.Join(s.Finish(ctx, Action{}), s.Close()); err == nil {
			return nil, errors.New(s.Trace().Summary.Cause)
		}
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok && len(refusal.Choices) > 0 {
		return refusal.Choices, nil
	}
	return nil, err
}
