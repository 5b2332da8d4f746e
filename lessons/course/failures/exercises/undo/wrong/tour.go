package tour

import (
	"errors"
	"os"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	for _, city := range []string{"Oslo", "Rome"} {
		_, err := sim.Step(ctx, "fly", fly(city))
		if err != nil {
			return err
		}
		_, err = sim.Step(ctx, "stay", stay(city))
		if err != nil {
			_, failed := sim.Step(ctx, "cancel",
				cancel(city))
			return errors.Join(err, failed)
		}
	}
	return nil
}

// This simulates the airline and the hotels.
// Don't change it.

type call = func() (string, error)

func fly(city string) call {
	return func() (string, error) {
		return "flight to " + city, nil
	}
}

func stay(city string) call {
	return func() (string, error) {
		if city == "Rome" {
			full := errors.New("no room: Rome is full")
			return "", sim.Permanent(full)
		}
		return "hotel in " + city, nil
	}
}

func cancel(city string) call {
	return func() (string, error) {
		if os.Mkdir("asked-"+city, 0o700) == nil {
			return "", errors.New("busy: " + city)
		}
		return "cancelled " + city, nil
	}
}
