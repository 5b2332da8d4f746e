package long

import (
	"fmt"

	"reentry/sim"
)

const pages = 40

func Workflow(ctx *sim.Context) error {
	rows := 0
	for range pages {
		n, err := sim.Step(ctx, "page", copyPage)
		if err != nil {
			return err
		}
		rows += n
	}
	fmt.Println("copied", rows, "rows")
	return nil
}

func copyPage() (int, error) { return 25, nil }
