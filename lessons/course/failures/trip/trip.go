package trip

import (
	"errors"
	"fmt"
	"slices"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	var booked []string
	plan := []string{"flight", "hotel", "car"}
	for _, id := range plan {
		_, err := sim.Step(ctx, id, book(id))
		if err != nil {
			return undo(ctx, booked, err)
		}
		booked = append(booked, id)
	}
	return nil
}

func undo(
	ctx *sim.Context, booked []string, cause error,
) error {
	for _, id := range slices.Backward(booked) {
		_, err := sim.Step(ctx, "undo-"+id, cancel(id))
		cause = errors.Join(cause, err)
	}
	return cause
}

func book(id string) func() (string, error) {
	return func() (string, error) {
		if id == "car" {
			return "", errors.New("no cars left")
		}
		fmt.Println("booked the", id)
		return "booked", nil
	}
}

func cancel(id string) func() (string, error) {
	return func() (string, error) {
		fmt.Println("cancelled the", id)
		return "cancelled", nil
	}
}
