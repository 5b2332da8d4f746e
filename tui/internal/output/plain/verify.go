package plain

import (
	"context"

	"reentry/sim/lab"
	"reentry/tui/internal/flow/faults"
	"reentry/tui/internal/flow/runner"
)

// verify says in words what the playground's grid would show.
func (b *bench) verify(ctx context.Context) {
	program, err := lab.ReadProgram(b.file.Path)
	if err != nil {
		b.sayf("%v", err)
		return
	}
	setting := b.setting
	if b.exercise != nil {
		setting = b.exercise.Scenario
	}
	b.sayf("Verifying %s. %s", program.File, faults.Caution)
	told, err := faults.Describe(ctx, faults.Options(b.runner, setting(runner.Answer(program))))
	if err != nil {
		b.sayf("It was not verified: %v", err)
	}
	for _, paragraph := range told {
		b.sayf("%s", paragraph)
	}
}
