package runner

import (
	"context"
	"slices"
	"time"

	"reentry/lessons"
	"reentry/sim/verify"
	"reentry/tracer"
)

// answerBudget keeps a verdict quick. Verify tries the most telling schedules first.
const answerBudget = 2 * time.Second

// Verify is a [lessons.Verifier]. Where a scenario deploys, runs also begin on its older code.
func (r Runner) Verify(ctx context.Context, s lessons.Scenario, counts func(verify.Finding) bool) (verify.Finding, *tracer.Trace, error) {
	spec := r.Spec(s)
	opts := verify.Options{Lab: r.Lab, Program: Program(s.Newest()), Limits: r.Limits, Input: spec.Input, Results: spec.Results}
	opts.Budget, opts.Runtime = answerBudget, spec.Runtime
	if opts.Program != spec.Program {
		opts.Old = &spec.Program
	}
	report, err := verify.Run(ctx, opts)
	i := slices.IndexFunc(report.Findings, counts)
	if err != nil || i < 0 {
		return verify.Finding{}, nil, err
	}
	found := report.Findings[i]
	shown, err := verify.Show(ctx, opts, found.Trial, found.Code)
	return found, shown.Trace, err
}
