package payment

import (
	"errors"
	"fmt"
	"time"

	"reentry/sim"
)

var ErrDeclined = errors.New("card declined")

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "charge", charge,
		sim.Retry(3, time.Minute))
	if errors.Is(err, ErrDeclined) {
		fmt.Println("asking for another card")
		return nil
	}
	fmt.Printf("type=%T\n", err)
	return err
}

func charge() (int, error) {
	return 0, sim.Permanent(ErrDeclined)
}
