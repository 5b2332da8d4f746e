package tracetest

import (
	_ "embed"

	"reentry/sim"
)

//go:embed loop.go
var loopSource string

func loop(steps int) func(*sim.Context) error {
	return func(ctx *sim.Context) error {
		for i := range steps {
			if _, err := sim.Step(ctx, "square", func() (int, error) { return i * i, nil }); err != nil {
				return err
			}
		}
		return nil
	}
}
