package sim_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

// The code outside the steps runs on every entry, and each step runs once.
func Example() {
	workflow := func(ctx *sim.Context) error {
		fmt.Println("top")
		price, err := sim.Step(ctx, "price", func() (int, error) {
			fmt.Println("pricing")
			return 42, nil
		})
		fmt.Println("the price is", price)
		return err
	}
	if err := sim.Run(workflow, sim.Options{Interrupt: sim.Goexit}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// top
	// pricing
	// top
	// the price is 42
}

// A recorder shows what parking leaves behind.
func ExampleRun_traced() {
	workflow := func(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "price", func() (int, error) { return 42, nil })
		return err
	}
	var trace tracer.Trace
	recorder := tracer.NewRecorder(trace.Append)
	err := sim.Run(workflow, sim.Options{Interrupt: sim.Park, Recorder: recorder})
	recorder.Close()

	s := trace.Summary
	fmt.Printf("error %v, %d runs, %d of %d promises finalized, %d goroutine left\n",
		err, s.Runs, s.Finalized, s.Promises, s.GoroutinesLeft)
	// Output: error <nil>, 2 runs, 1 of 2 promises finalized, 1 goroutine left
}

func ExampleRetry() {
	calls := 0
	send := func() (string, error) {
		if calls++; calls < 3 {
			return "", errors.New("busy")
		}
		return "sent", nil
	}
	err := sim.Run(func(ctx *sim.Context) error {
		status, err := sim.Step(ctx, "send", send, sim.Retry(5, time.Microsecond))
		fmt.Println(status, "after", calls, "calls")
		return err
	}, sim.Options{Interrupt: sim.Goexit})
	fmt.Println(err)
	// Output:
	// sent after 3 calls
	// <nil>
}

// Between the two calls of Run, only the memo exists.
func ExampleWait() {
	workflow := func(ctx *sim.Context) error {
		approved, err := sim.Wait[bool](ctx, "approval", 72*time.Hour)
		fmt.Println("approved:", approved)
		return err
	}
	opts := sim.Options{Interrupt: sim.Goexit, Memo: sim.MapMemo{}}
	if waiting, ok := errors.AsType[*sim.WaitingError](sim.Run(workflow, opts)); ok {
		fmt.Println("waiting for", waiting.Step)
	}

	opts.Inbox = []sim.Signal{{Name: "approval", Value: json.RawMessage("true"), At: time.Now()}}
	fmt.Println(sim.Run(workflow, opts))
	// Output:
	// waiting for approval
	// approved: true
	// <nil>
}
