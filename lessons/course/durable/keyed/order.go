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
	paid, err := sim.Step(ctx, "charge",
		charge("order-17-payment"))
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

// charge stands for a bank that remembers keys.
// Each key is a file that holds its receipt.
func charge(key string) func() (string, error) {
	return func() (string, error) {
		file := key + ".paid"
		if old, err := os.ReadFile(file); err == nil {
			fmt.Println("bank: known key, took $0")
			return string(old), nil
		}
		taken, err := filepath.Glob("*.paid")
		if err != nil {
			return "", err
		}
		n := len(taken) + 1
		paid := fmt.Append(nil, "charge-", n)
		fmt.Printf("bank: took $40, charges=%d\n", n)
		err = os.WriteFile(file, paid, 0o600)
		return string(paid), err
	}
}
