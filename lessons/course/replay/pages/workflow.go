package pages

import (
	"fmt"

	"reentry/sim"
)

const pages = 40

func Workflow(ctx *sim.Context) error {
	rows := 0
	for page := range pages {
		id := fmt.Sprint("page-", page)
		n, err := sim.Step(ctx, id, copyPage)
		if err != nil {
			return err
		}
		rows += n
	}
	fmt.Println("copied", rows, "rows")
	return nil
}

func copyPage() (int, error) { return 25, nil }
