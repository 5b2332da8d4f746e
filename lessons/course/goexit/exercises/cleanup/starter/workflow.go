package drafts

import (
	"errors"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	defer func() { _, _ = deleteDraft() }()
	_, err := sim.Step(ctx, "write", write)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "publish", publish)
	return err
}

// draft simulates a file in shared storage.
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

func deleteDraft() (string, error) {
	deleted := draft
	draft = ""
	return "deleted " + deleted, nil
}
