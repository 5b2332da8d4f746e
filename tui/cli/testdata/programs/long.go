package long

import (
	"fmt"
	"os"
	"strconv"

	"reentry/sim"
)

var steps, _ = strconv.Atoi(os.Getenv("STEPS"))

func Workflow(ctx *sim.Context) error {
	sum := 0
	for i := range steps {
		n, err := sim.Step(ctx, "step-"+strconv.Itoa(i), func() (int, error) { return i, nil })
		if err != nil {
			return err
		}
		sum += n
	}
	fmt.Println("sum", sum)
	return nil
}
