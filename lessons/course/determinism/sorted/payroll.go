package payroll

import (
	"fmt"
	"maps"
	"slices"

	"reentry/sim"
)

func Workflow(ctx *sim.Context) error {
	wages := wagesByStaff()
	staff := slices.Sorted(maps.Keys(wages))
	for _, who := range staff {
		_, err := sim.Step(ctx, "pay", pay(who))
		if err != nil {
			return err
		}
	}
	return nil
}

func pay(who string) func() (string, error) {
	return func() (string, error) { return who, nil }
}

func wagesByStaff() map[string]int {
	wages := map[string]int{}
	for n := 1; n <= 24; n++ {
		wages[fmt.Sprintf("staff-%02d", n)] = 900
	}
	return wages
}
