package once

import (
	"fmt"

	"reentry/sim"
)

var sent bool // forgotten when the process ends

func Workflow(ctx *sim.Context) error {
	if !sent {
		sent, _ = sendEmail()
	}
	_, err := sim.Step(ctx, "open account", func() (int, error) { return 7, nil })
	return err
}

func sendEmail() (bool, error) {
	fmt.Println("email sent")
	return true, nil
}
