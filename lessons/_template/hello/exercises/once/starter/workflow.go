package once

import (
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	if _, err := sendEmail(); err != nil {
		return err
	}
	_, err := sim.Step(ctx, "open account", func() (int, error) { return 7, nil })
	return err
}

func sendEmail() (bool, error) {
	fmt.Println("email sent")
	return true, nil
}
