package trial

import (
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "welcome", welcome)
	if err != nil {
		return err
	}
	err = sim.Sleep(ctx, "trial", 72*time.Hour)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "offer", offer)
	return err
}

func welcome() (string, error) {
	fmt.Println("mail: your trial has begun")
	return "sent", nil
}

func offer() (string, error) {
	fmt.Println("mail: your trial is over")
	return "sent", nil
}
