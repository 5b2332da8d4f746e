package deadline

import (
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	defer fmt.Println("cleaning up")
	fmt.Println("debit savings")
	callSlowBank()
	fmt.Println("credit checking")
	return nil
}

func callSlowBank() {
	time.Sleep(2 * time.Second)
}
