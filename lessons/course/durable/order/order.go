package order

import (
	"fmt"
	"os"
	"path/filepath"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "reserve", reserve)
	if err != nil {
		return err
	}
	paid, err := sim.Step(ctx, "charge", charge)
	if err != nil {
		return err
	}
	_, err = sim.Step(ctx, "ship", ship)
	if err != nil {
		return err
	}
	fmt.Println("shipped, receipt", paid)
	return nil
}

func reserve() (string, error) { return "lamp", nil }
func ship() (string, error)    { return "box-7", nil }

// charge stands for the bank. Each charge is a
// file, so it outlives the process, as money does.
func charge() (string, error) {
	taken, err := filepath.Glob("charge-*")
	if err != nil {
		return "", err
	}
	n := len(taken) + 1
	paid := fmt.Sprint("charge-", n)
	fmt.Printf("bank: took $40, charges=%d\n", n)
	return paid, os.WriteFile(paid, nil, 0o600)
}
