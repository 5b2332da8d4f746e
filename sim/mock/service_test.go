package mock_test

import (
	"fmt"
	"strings"
	"testing"

	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/sim/mock"
	"reentry/tracer"
)

func TestWhatAServiceAnswers(t *testing.T) {
	const answers = `{"answers": {"GET /row": {"id": 1, "status": "new"}, "GET /list": [1], "GET /gone": {"$status": 404},
		"POST /down": {"$error": "refused"}, "POST /full": {"$status": 507}, "POST /pay": {}, "PUT /row": {}}}`
	const inStep, mark = "step ", "PUT /row\n" + `{"status":"done"}`
	for name, c := range map[string]struct {
		requests []string
		want     string // the last one's events, then its response
	}{
		"no answer":            {[]string{"GET /a"}, "request read sparse null; 200 null"},
		"a query":              {[]string{"GET /list?page=2"}, "request read [1]; 200 [1]"},
		"a status":             {[]string{"GET /gone"}, `request read {"$status":404}; 404 {"$status":404}`},
		"an error":             {[]string{"POST /down"}, "request write failed; 200 null refused"},
		"a refused write":      {[]string{"POST /full"}, "request write failed; 507 null"},
		"a fault":              {[]string{"POST /pay"}, "request write failed; 200 null made to fail"},
		"after a fault":        {[]string{"POST /pay", "POST /pay\n7"}, "request write 7; effect done; 200 {}"},
		"a model":              {[]string{"POST /v1/responses"}, "request model sparse null; effect done model; 200 null"},
		"a read by POST":       {[]string{"POST /search"}, "request read sparse null; 200 null"},
		"a step's write":       {[]string{inStep + mark, "GET /row"}, `request read changed {"id":1,"status":"done"}; 200 {"id":1,"status":"done"}`},
		"the same value":       {[]string{inStep + "PUT /row\n" + `{"id":1}`, "GET /row"}, `request read {"id":1,"status":"new"}; 200 {"id":1,"status":"new"}`},
		"a write in no step":   {[]string{mark, "GET /row"}, `request read {"id":1,"status":"done"}; 200 {"id":1,"status":"done"}`},
		"a row that is made":   {[]string{inStep + "PUT /gone\n" + `{"a":1}`, "GET /gone"}, `request read changed {"a":1}; 200 {"a":1}`},
		"a POST to a list":     {[]string{inStep + "POST /orders\n" + `{"a":1}`, "GET /orders"}, "request read sparse null; 200 null"},
		"an array stays":       {[]string{inStep + "PUT /list\n" + `{"a":1}`, "GET /list"}, "request read [1]; 200 [1]"},
		"another query":        {[]string{inStep + "PATCH /a?id=1\n" + `{"a":1}`, "GET /a?id=2"}, "request read sparse null; 200 null"},
		"a write that undoes":  {[]string{inStep + mark, "PUT /row\n" + `{"status":1}`}, `request write undoes {"status":1}; effect done repeatable; 200 {}`},
		"a key that's ignored": {[]string{"PUT /row\nidempotency-key: k", inStep + mark, "PUT /row\nidempotency-key: k\n" + `{"status":1}`}, `request write {"status":1}; effect ignored repeatable k; 200 {}`},
	} {
		job := &wire.Job{Faults: []*wire.Fault{{Step: "POST /pay", Left: 1}}, Simulation: &wire.Simulation{Mocks: []byte(answers), Written: map[string]string{}}}
		var got string
		note := func(e tracer.Event) {
			got += strings.Join(strings.Fields(fmt.Sprintln(e.Kind, e.State, e.Code, e.Value)), " ") + "; "
		}
		engine := replay.New(replay.Config{Observe: note})
		for _, text := range c.requests {
			at := &replay.Call{}
			if rest, found := strings.CutPrefix(text, inStep); found {
				text, at.Key.ID = rest, "s"
			}
			got = ""
			// Each request has a new service, as if the process had been killed.
			response := mock.NewService(job, func(e tracer.Event) { job.Simulation.Written[e.Text] = e.Value }).Serve(engine, at, request(text), "null", note)
			got = strings.TrimSpace(got + fmt.Sprintln(response.Status, response.Body, response.Error))
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
