package inngest_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/lab/sdktest"
	"reentry/sim/verify"
	"reentry/tracer"
)

func stepsProgram(b *testing.B, version string, steps int) lab.Program {
	return project(b, version, map[string]string{"steps.ts": fmt.Sprintf(`import { define } from "./client";
		export default define({ id: "steps" }, async ({ step }) => {
			for (let i = 0; i < %d; i++) await step.run("step " + i, () => i);
		});`, steps)})("steps.ts")
}

func complete(b *testing.B, program lab.Program, spare *lab.Spare) {
	trace, err := lab.Lab{}.Run(b.Context(), lab.Spec{Program: program, Dir: ".", Spare: spare, Limits: lab.Limits{Time: time.Hour}})
	if err != nil || trace.Summary.Outcome != tracer.Completed {
		b.Fatal(err, trace.Summary)
	}
}

// BenchmarkSave times all that follows a save in the playground, which has had the time to get its spare ready.
func BenchmarkSave(b *testing.B) {
	againstBareNode(b, func(b *testing.B, program lab.Program) *lab.Spare {
		spare := &lab.Spare{}
		b.Cleanup(spare.Close)
		complete(b, program, spare)
		spare.Wait()
		return spare
	})
}

// BenchmarkFirstRun starts with nothing, as the command run does.
func BenchmarkFirstRun(b *testing.B) {
	againstBareNode(b, func(*testing.B, lab.Program) *lab.Spare { return nil })
}

// againstBareNode traces two steps, in turns with a node that only loads the SDK.
func againstBareNode(b *testing.B, spareFor func(*testing.B, lab.Program) *lab.Spare) {
	for _, version := range sdktest.Versions {
		b.Run("v"+version, func(b *testing.B) {
			program := stepsProgram(b, version, 2)
			spare := spareFor(b, program)
			var ours, bare time.Duration
			for b.Loop() {
				began := time.Now()
				complete(b, program, spare)
				if ours += time.Since(began); spare != nil {
					spare.Wait()
				}

				began = time.Now()
				node := exec.Command("node", "--input-type=module", "-e", `import "inngest"`)
				if node.Dir = filepath.Dir(program.Path); node.Run() != nil {
					b.Fatal("node could not load the SDK")
				}
				bare += time.Since(began)
			}
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(ours)/float64(bare), "x-bare-node")
		})
	}
}

func BenchmarkSteps(b *testing.B) {
	for _, steps := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			program := stepsProgram(b, "4", steps)
			for b.Loop() {
				complete(b, program, nil)
			}
		})
	}
}

func BenchmarkVerify(b *testing.B) {
	opts, schedules := verify.Options{Program: verified(b, "4"), Function: "busy", Input: order}, 0
	opts.Tried = func(verify.Cell) { schedules++ }
	for b.Loop() {
		if _, err := verify.Run(b.Context(), opts); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(schedules)/b.Elapsed().Seconds(), "schedules/s")
}
