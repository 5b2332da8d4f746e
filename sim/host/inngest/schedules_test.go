package inngest_test

import (
	"strings"
	"testing"
	"time"

	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
)

func TestVerifyMovesTheClockOnlyWhereItMatters(t *testing.T) {
	sweep.Only(t)
	const one = `await step.run("one", () => 1);`
	for _, c := range []struct {
		body, says string
		moves      bool
	}{
		{`await fetch("https://shop.invalid/mail", { method: "POST" }); return new Date();`, "", false},
		{`console.log(Date.now()); await step.run("one", () => Date.now());`, "", false},
		{`const start = Date.now();` + one + `return { took: Date.now() - start, request: crypto.randomUUID() };`, "", true},
		{`const due = await step.run("due", () => Date.now() + 864e5);
			if (due > Date.now()) await step.sleepUntil("until", new Date(due));` + one, "", true},
		{`if (new Date().getUTCDay() === 0) return;` + one, "The call new Date() on line 3", true},
		{`const id = crypto.randomUUID();
			for (const path of ["a", "b"]) await step.run(path, async () => void (await fetch("https://shop.invalid/" + path, { method: "PUT", body: id })));`,
			"The variable id comes from crypto.randomUUID() on line 3", false},
	} {
		source := `import { Inngest } from "inngest";
			export const f = new Inngest({ id: "app" }).createFunction({ id: "f", triggers: [{ event: "go" }] }, async ({ step }) => {
			` + c.body + `});`
		report, err := verify.Run(t.Context(), verify.Options{Program: project(t, "4", map[string]string{"f.ts": source})("f.ts"), Budget: time.Hour, SinglesOnly: true})
		found := report.Findings
		if err != nil || len(found) != min(len(c.says), 1) || c.says != "" && !strings.Contains(found[0].Text, c.says) ||
			report.Coverage.ByFault[verify.MovedClock] > 0 != c.moves {
			t.Errorf("%s\ngot %+v, %s, %v", c.body, found, report.Summary(), err)
		}
	}
}
