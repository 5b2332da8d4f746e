package inngest_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/verify"
	"reentry/tracer"
)

// chain gives each step its own line, because verify tries only the first and last pass of a loop.
func chain(steps int) string {
	lines := make([]byte, 0, 40*steps)
	for i := range steps {
		lines = fmt.Appendf(lines, "await step.run('step %d', () => %[1]d);\n", i)
	}
	return fmt.Sprintf("async ({ step }) => {\n%s}", lines)
}

func stepsProgram(b *testing.B, version string, steps int) lab.Program {
	source := `import { define } from "./client"; export default define({ id: "steps" }, ` + chain(steps) + ");"
	return project(b, version, map[string]string{"steps.ts": source})("steps.ts")
}

func complete(b *testing.B, program lab.Program, spare *lab.Spare) {
	trace, err := lab.Lab{}.Run(b.Context(), lab.Spec{Program: program, Dir: ".", Spare: spare})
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

// testEngine times @inngest/test on a chain. One run counts from Node's start, and several from the end of a warm-up.
func testEngine(b *testing.B, steps, times int) time.Duration {
	script := fmt.Sprintf(`import { Inngest } from "inngest";
		import { InngestTestEngine } from "@inngest/test";
		const fn = new Inngest({ id: "shop" }).createFunction({ id: "steps", triggers: { event: "order/placed" } }, %s);
		const run = async () => { const { error } = await new InngestTestEngine({ function: fn }).execute(); if (error) throw error; };
		const times = %d;
		if (times > 1) await run();
		const began = times > 1 ? performance.now() : 0;
		for (let i = 0; i < times; i++) await run();
		process.stdout.write(performance.now() - began + "ms");`, chain(steps), times)
	node := exec.Command("node", "--input-type=module", "-e", script)
	node.Dir = sdktest.Dir()
	output, err := node.Output()
	took, unread := time.ParseDuration(string(output))
	if err != nil || unread != nil {
		b.Fatal("@inngest/test: ", err, unread)
	}
	return took
}

// BenchmarkSteps runs a chain under the default limits. Both sides start a process and load the SDK.
func BenchmarkSteps(b *testing.B) {
	for _, steps := range []int{10, 100, 300, 1000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			program := stepsProgram(b, "4", steps)
			for b.Loop() {
				complete(b, program, nil)
			}
			if steps <= 300 { // it takes minutes for 1,000
				b.ReportMetric(testEngine(b, steps, 1).Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-faster")
			}
		})
	}
}

// BenchmarkVerify compares schedules a second, start-up included, with the runs a second of a warm @inngest/test.
func BenchmarkVerify(b *testing.B) {
	const steps, runs = 20, 50
	opts, schedules := verify.Options{Program: stepsProgram(b, "4", steps)}, 0.0
	opts.Tried = func(verify.Cell) { schedules++ }
	for b.Loop() {
		if _, err := verify.Run(b.Context(), opts); err != nil {
			b.Fatal(err)
		}
	}
	ours, theirs := schedules/b.Elapsed().Seconds(), runs/testEngine(b, steps, runs).Seconds()
	b.ReportMetric(ours, "schedules/s")
	b.ReportMetric(theirs, "their-runs/s")
	b.ReportMetric(ours/theirs, "x-faster")
}
