package lock

import (
	"fmt"
	"sync"

	"reentry/sim"
)

var stock sync.Mutex

func Workflow(ctx *sim.Context) error {
	fmt.Println("locking")
	stock.Lock()
	defer stock.Unlock()

	left, err := sim.Step(ctx, "reserve", reserve)
	if err != nil {
		return err
	}
	fmt.Println("reserved,", left, "left")
	return nil
}

func reserve() (int, error) { return 9, nil }
