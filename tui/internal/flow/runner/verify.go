package runner

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"reentry/lessons"
	"reentry/sim/verify"
	"reentry/tracer"
)

// Verify is a [lessons.Verifier]. If a scenario deploys, some executions begin on the older code.
func (r Runner) Verify(ctx context.Context, s lessons.Scenario, counts func(verify.Finding) bool) (verify.Finding, *tracer.Trace, error) {
	spec := r.Spec(s)
	opts := verify.Options{Lab: r.Lab, Program: Program(s.Newest()), Limits: r.Limits, Inputs: []json.RawMessage{spec.Input}, Results: spec.Results}
	opts.SinglesOnly, opts.Runtime = true, spec.Runtime // combinations would make a verdict slow
	if opts.Program != spec.Program {
		opts.Old = &spec.Program
	}
	report, err := verify.Run(ctx, opts)
	i := slices.IndexFunc(report.Findings, counts)
	if err == nil && report.Coverage.Tried == 0 {
		err = errors.New(report.Summary())
	}
	if err != nil || i < 0 {
		return verify.Finding{}, nil, err
	}
	found := report.Findings[i]
	shown, err := verify.Show(ctx, opts, found.Trial, found.Code)
	return found, shown.Trace, err
}
