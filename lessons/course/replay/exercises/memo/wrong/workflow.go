package engine

import "reentry/sim"

type memo map[string]int

func (m memo) step(id string, fn func() int) int {
	if m[id] == 0 {
		m[id] = fn()
	}
	return m[id]
}

func checkout(m memo, price, discount func() int) int {
	return m.step("price", price) -
		m.step("discount", discount)
}

// This code calls checkout three times. It uses the
// real engine only so that each call shows in the trace.

func Workflow(ctx *sim.Context) error {
	price := service(ctx, "price", 40)
	discount := service(ctx, "discount", 0)
	m := memo{}
	var totals []int
	for range 3 {
		totals = append(totals, checkout(m, price, discount))
	}
	service(ctx, "totals", totals)()
	return nil
}

func service[T any](ctx *sim.Context, id string, answer T) func() T {
	return func() T {
		got, err := sim.Step(ctx, id, func() (T, error) {
			return answer, nil
		})
		if err != nil {
			panic(err)
		}
		return got
	}
}
