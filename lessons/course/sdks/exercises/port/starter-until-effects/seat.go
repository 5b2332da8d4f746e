package seat

import (
	"errors"
	"fmt"
	"os"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	_, err = sim.Step(ctx, "hold", hold)
	if err != nil {
		return err
	}
	defer func() {
		_, failed := release()
		err = errors.Join(err, failed)
	}()
	dollars := 0
	price := func() (bool, error) {
		dollars = 40
		return true, nil
	}
	_, err = sim.Step(ctx, "price", price)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "ticket", ticket(dollars))
	return err
}

// The rest stands for the box office, where a hold
// is a file. Leave it as it is.

func hold() (string, error) {
	return "held", os.WriteFile("14C", nil, 0o600)
}

func release() (string, error) {
	return "released", os.RemoveAll("14C")
}

func ticket(dollars int) func() (string, error) {
	return func() (string, error) {
		if _, err := os.Stat("14C"); err != nil {
			return "", errors.New("the hold is gone")
		}
		const text = "seat 14C for $%d"
		return fmt.Sprintf(text, dollars), nil
	}
}
