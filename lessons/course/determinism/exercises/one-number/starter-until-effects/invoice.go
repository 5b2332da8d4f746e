package invoice

import (
	"fmt"
	"os"
	"path/filepath"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	number, err := nextNumber()
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "file", use(number))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "send", use(number))
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "audit", numbersUsed)
	return err
}

// The rest stands for the accounts office, where
// each number is a file. Leave it as it is.

func nextNumber() (string, error) {
	used, err := numbersUsed()
	if err != nil {
		return "", err
	}
	number := fmt.Sprint("INV-", used+1)
	fmt.Println("took", number)
	return number, os.WriteFile(number, nil, 0o600)
}

func numbersUsed() (int, error) {
	files, err := filepath.Glob("INV-*")
	return len(files), err
}

func use(number string) func() (string, error) {
	return func() (string, error) {
		return number, nil
	}
}
