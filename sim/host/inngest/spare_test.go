package inngest_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestASpareStartsBeforeTheSaveAndHoldsNothingStale(t *testing.T) {
	sweep.Only(t)
	t.Parallel()
	program := project(t, "4", map[string]string{
		"word.ts": `export default "one";`,
		"a.ts": `import { version } from "inngest"; import { define } from "./client"; import word from "./word";
			console.log(performance.timeOrigin < require("fs").statSync(__dirname + "/word.ts").mtimeMs ? "early" : "late");
			globalThis.loads = (globalThis.loads ?? 0) + 1;
			export default define({ id: "a" }, ({ step }) => step.run("a", () => [word, loads, version[0]].join()));`,
	})("a.ts")
	dir, spare := filepath.Dir(program.Path), &lab.Spare{}
	defer spare.Close()
	gives := func(want string) {
		t.Helper()
		trace := run(t, lab.Spec{Program: program, Dir: dir, Spare: spare})
		if got := eventsOf(trace, tracer.Print)[0].Text + " " + string(trace.Summary.Result); got != want || trace.Summary.Finalized != 2 {
			t.Errorf("got %s, want %s, in %+v", got, want, trace.Summary)
		}
		spare.Wait()
	}
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	run(t, lab.Spec{Program: program, Dir: dir, Spare: spare})
	spare.Wait()
	must(os.WriteFile(filepath.Join(dir, "word.ts"), []byte(`export default "two";`), 0o600))
	gives(`early "two,1,4"`)

	sdk := filepath.Join(dir, "node_modules", "inngest")
	older := filepath.Join(sdktest.Project(t, "3", nil), "node_modules", "inngest")
	client, err := os.ReadFile("testdata/v3/client.ts")
	must(err, os.WriteFile(filepath.Join(dir, "word.ts"), []byte(`export default "three";`), 0o600), os.Remove(sdk), os.Rename(older, sdk), os.WriteFile(filepath.Join(dir, "client.ts"), client, 0o600))
	gives(`late "three,1,3"`)
}
