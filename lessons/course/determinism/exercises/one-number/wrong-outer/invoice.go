package invoice

import (
	"crypto/rand"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	var number string
	take := func() (ok bool, err error) {
		number, err = nextNumber(ctx)
		return true, err
	}
	_, err := sim.Step(ctx, "number", take)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "file", use(number))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "send", use(number))
	return err
}

// This simulates the accounts office.
// Don't change it.

func nextNumber(ctx *sim.Context) (string, error) {
	number := "INV-" + rand.Text()[:6]
	sim.Effect(ctx, "take a number", number)
	return number, nil
}

func use(number string) func() (string, error) {
	return func() (string, error) {
		return number, nil
	}
}
