package account

import (
	"fmt"

	"reentry/sim"
)

type User struct {
	ID   any
	plan string
}

func load() (User, error) {
	const id int64 = 9007199254740993
	return User{ID: id, plan: "pro"}, nil
}

func Workflow(ctx *sim.Context) error {
	user, err := sim.Step(ctx, "load", load)
	if err != nil {
		return err
	}
	fmt.Printf("type=%T id=%.0f plan=%q\n",
		user.ID, user.ID, user.plan)
	return nil
}
