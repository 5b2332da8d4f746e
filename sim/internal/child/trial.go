package child

import (
	"reentry/sim/internal/trial"
	"reentry/tracer"
)

// runTrial has try run the workflow that the job asks for.
func runTrial(try func(trial.Plan) error) (tracer.Outcome, error) {
	host.ballast.Store(new([32 << 20]byte))
	plan, err := trial.Draw(host.job.Input, host.job.Seed)
	if err == nil {
		err = try(plan)
	}
	if err != nil {
		return tracer.Stopped, err
	}
	return tracer.Completed, nil
}
