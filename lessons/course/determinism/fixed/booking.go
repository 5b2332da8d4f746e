package booking

import (
	"crypto/rand"
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	code, err := sim.Step(ctx, "open", open)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "store", store(code))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "email", email(code))
	return err
}

func open() (string, error) {
	code := rand.Text()[:8]
	now := time.Now().Format("15:04:05.000")
	fmt.Println("new booking", code, now)
	return code, nil
}

func store(code string) func() (string, error) {
	return func() (string, error) {
		fmt.Println("  stored", code)
		return code, nil
	}
}

func email(code string) func() (string, error) {
	return func() (string, error) {
		fmt.Println("  emailed", code)
		return code, nil
	}
}
