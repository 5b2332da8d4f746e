package wide

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	steps, err := strconv.Atoi(os.Getenv("STEPS"))
	var all sync.WaitGroup
	var sum atomic.Int64
	for i := range steps {
		all.Go(func() {
			n, _ := sim.Step(ctx, fmt.Sprint(i), func() (int, error) { return i, nil })
			sum.Add(int64(n))
		})
	}
	all.Wait()
	fmt.Println("sum", sum.Load())
	return err
}
