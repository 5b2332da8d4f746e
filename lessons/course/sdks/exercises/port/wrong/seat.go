package seat

import (
	"errors"
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) (err error) {
	_, err = sim.Step(ctx, "hold", office(ctx, "held"))
	if err != nil {
		return err
	}
	defer func() {
		_, failed := sim.Step(ctx, "release",
			office(ctx, "released"))
		err = errors.Join(err, failed)
	}()
	return sell(ctx)
}

func sell(ctx *sim.Context) error {
	price := func() (int, error) { return 40, nil }
	dollars, err := sim.Step(ctx, "price", price)
	if err != nil {
		return err
	}
	sold := fmt.Sprint("seat 14C for $", dollars)
	_, err = sim.Step(ctx, "ticket", office(ctx, sold))
	return err
}

// office simulates a call to the box office,
// which returns answer. Don't change it.
func office(
	ctx *sim.Context, answer string,
) func() (string, error) {
	return func() (string, error) {
		sim.Effect(ctx, answer, "")
		return answer, nil
	}
}
