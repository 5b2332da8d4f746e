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
	for n := 0; n <= 10_000; n++ {
		if n%1000 == 0 {
			sample(name, n)
		}
		if n == 10_000 {
			return
		}
		if err := sim.Run(order, opts); err != nil {
			panic(err)
		}
	}
}

func sample(name string, n int) {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	fmt.Printf("%s invocations=%d goroutines=%d MB=%d\n",
		name, n, runtime.NumGoroutine(),
		(m.HeapAlloc+m.StackInuse)>>20)
}

func order(ctx *sim.Context) error {
	if _, err := sim.Step(ctx, "fetch", work); err != nil {
		return err
	}
	_, err := sim.Step(ctx, "process", work)
	return err
}

func work() (int, error) { return 1, nil }
