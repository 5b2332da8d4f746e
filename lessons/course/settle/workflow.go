package settle

import (
	"fmt"
	"time"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	time.Sleep(50 * time.Millisecond)
	fmt.Println("awake")
	data, err := sim.Step(ctx, "fetch", fetch)
	if err != nil {
		return err
	}
	fmt.Println("complete", data)
	return nil
}

func fetch() ([]int, error) {
	return []int{1, 2, 3}, nil
}
