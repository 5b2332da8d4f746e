package shipping

import (
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	now := time.Now().Format("05.000000")
	_, err := sim.Step(ctx, "pack-"+now, pack)
	return err
}

func pack() (string, error) {
	fmt.Println("packed the lamp")
	return "lamp", nil
}
