package drafts

import (
	"errors"
	"fmt"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	defer func() {
		_, _ = sim.Step(ctx, "tidy", func() (bool, error) {
			deleteDraft()
			return true, nil
		})
	}()
	_, err := sim.Step(ctx, "write", write)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "publish", publish)
	return err
}

// draft stands for a file in shared storage.
var draft string

func write() (string, error) {
	draft = "Hello"
	return "written", nil
}

func publish() (string, error) {
	if draft == "" {
		return "", errors.New("the draft is gone")
	}
	return "published", nil
}

func deleteDraft() {
	draft = ""
	fmt.Println("draft deleted")
}
