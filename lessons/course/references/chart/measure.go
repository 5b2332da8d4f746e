package chart

import (
	"fmt"
	"runtime"

	"reentry/sim"
)

func Main() {
	measure("goexit", sim.Goexit)
	measure("park", sim.Park)
}

func measure(name string, how sim.Interrupt) {
	opts := sim.Options{Interrupt: how}
	sample(name, 0)
	for n := 1; n <= 1000; n++ {
		if err := sim.Run(order, opts); err != nil {
			panic(err)
		}
		if n%200 == 0 {
			sample(name, n)
		}
	}
}

func sample(name string, n int) {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	mb := float64(m.HeapAlloc+m.StackInuse) / 1e6
	fmt.Printf(
		"%s invocations=%d goroutines=%d MB=%.1f\n",
		name, n, runtime.NumGoroutine(), mb)
}

func order(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "fetch", work)
	return err
}

func work() (int, error) { return 1, nil }
