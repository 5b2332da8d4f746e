package verify_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"reentry/sim/mock"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

func TestMockedHTTPInGoAndOnGoja(t *testing.T) {
	t.Parallel()
	const onGoja = `const call = async (method, path, body) => (await fetch("https://shop.invalid/" + path, { method, body })).json();
async function workflow(step) {
	const read = async () => (await call("GET", "orders/1")).status;
	if (await %s !== "new") return;
	await step.run("mark", () => call("PATCH", "orders/1", '{"status": "working"}'));
	await step.run("ship", async () => { await call("POST", "search"); await call("%s", "shipments/1"); await call("DELETE", "carts/1") });
}`
	const inGo = `import "encoding/json"
func call(method, path, body string) (string, error) {
	request, _ := http.NewRequest(method, "https://shop.invalid/"+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	var order struct{ Status string }
	err = json.NewDecoder(response.Body).Decode(&order)
	return order.Status, err
}
func Workflow(ctx *sim.Context) error {
	read := func() (string, error) { return call("GET", "orders/1", "") }
	if status, err := %s; status != "new" {
		return err
	}
	if _, err := sim.Step(ctx, "mark", func() (string, error) { return call("PATCH", "orders/1", "{\"status\": \"working\"}") }); err != nil {
		return err
	}
	_, err := sim.Step(ctx, "ship", func() (string, error) { call("POST", "search", ""); call("%s", "shipments/1", ""); return call("DELETE", "carts/1", "") })
	return err
}`
	for _, c := range []struct {
		file, source, read, method string
		want                       tracer.Code
	}{
		{"w.js", onGoja, `step.run("read", read)`, "PUT", ""},
		{"w.js", onGoja, `read()`, "PUT", tracer.CodeStaleRead},
		{"w.js", onGoja, `step.run("read", read)`, "POST", tracer.CodeRepeatedEffect},
		{"w.go", inGo, `sim.Step(ctx, "read", read)`, "PUT", ""},
		{"w.go", inGo, `read()`, "PUT", tracer.CodeStaleRead},
		{"w.go", inGo, `sim.Step(ctx, "read", read)`, "POST", tracer.CodeRepeatedEffect},
	} {
		t.Run(c.file+" "+string(c.want), func(t *testing.T) {
			if c.file == "w.go" {
				sweep.Only(t)
			}
			opts := optionsFor(c.file, fmt.Sprintf(c.source, c.read, c.method))
			opts.Mocks = mock.Worlds{"": {{Answers: map[string]json.RawMessage{"GET https://shop.invalid/orders/1": []byte(`{"status": "new"}`)}}}}
			if c.want == "" {
				wantNoFinding(t, opts)
			} else if found := verified(t, opts).Findings; len(found) != 1 || found[0].Code != c.want {
				t.Errorf("got %+v", found)
			}
		})
	}
}
