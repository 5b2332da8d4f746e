package sim_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"reentry/sim"
	"reentry/sim/testkit/alone"
)

// An instruction is one line of a random workflow.
type instruction struct {
	ID              string
	Loops, Factor   int
	Fails, GivesUp  bool
	OnlyIfTotalEven bool
}

type stepFunc func(id string, fn func() (int, error)) (int, error)

// interpret runs the instructions, and counts how often each step's function is called.
func interpret(program []instruction, step stepFunc, calls map[[2]int]int) string {
	total := 1
	for line, in := range program {
		for loop := 0; loop < in.Loops && (!in.OnlyIfTotalEven || total%2 == 0); loop++ {
			next, err := step(in.ID, func() (int, error) {
				if calls[[2]int{line, loop}]++; in.Fails {
					return 0, fmt.Errorf("failed at %d", total)
				}
				return (total*in.Factor + line) % 1009, nil
			})
			if err != nil && in.GivesUp {
				return err.Error()
			}
			total += next
		}
	}
	return fmt.Sprint(total)
}

// It parks thousands of goroutines, which would slow every stack dump in the other tests.
func TestEveryInterruptGivesWhatAPlainCallDoes(t *testing.T) { alone.Run(t, testRandomWorkflows) }

func testRandomWorkflows(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	instructions := rapid.Custom(func(t *rapid.T) instruction {
		return instruction{
			ID:    rapid.SampledFrom([]string{"a", "b", "a:1", "", "步\n"}).Draw(t, "id"),
			Loops: rapid.IntRange(0, 3).Draw(t, "loops"), Factor: rapid.IntRange(-5, 5).Draw(t, "factor"),
			Fails: rapid.IntRange(0, 4).Draw(t, "fails") == 4, GivesUp: rapid.Bool().Draw(t, "gives up"),
			OnlyIfTotalEven: rapid.Bool().Draw(t, "conditional"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		program := rapid.SliceOfN(instructions, 0, 6).Draw(t, "program")
		wantCalls := map[[2]int]int{}
		want := interpret(program, func(_ string, fn func() (int, error)) (int, error) { return fn() }, wantCalls)

		for _, interrupt := range interrupts {
			calls := map[[2]int]int{}
			got := sim.Run(func(ctx *sim.Context) error {
				step := func(id string, fn func() (int, error)) (int, error) { return sim.Step(ctx, id, fn) }
				return errors.New(interpret(program, step, calls))
			}, sim.Options{Interrupt: interrupt})
			if got.Error() != want || !maps.Equal(calls, wantCalls) {
				t.Fatalf("%s gave %v with calls %v; want %s with %v", interrupt, got, calls, want, wantCalls)
			}
		}
	})
}
