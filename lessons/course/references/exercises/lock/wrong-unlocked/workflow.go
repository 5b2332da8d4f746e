package stock

import (
	"errors"
	"sync"

	"reentry/sim"
)

var stock sync.Mutex

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "reserve", update)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "confirm", update)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "audit", lockIsFree)
	return err
}

func update() (int, error) {
	return writeStock(9)
}

// This checks the lock. Don't change it.

func writeStock(left int) (int, error) {
	if stock.TryLock() {
		stock.Unlock()
		return 0, errors.New("the lock is not held")
	}
	return left, nil
}

func lockIsFree() (bool, error) {
	free := stock.TryLock()
	if free {
		stock.Unlock()
	}
	return free, nil
}
