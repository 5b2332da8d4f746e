package mock

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"reentry/sim/internal/replay"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A Service answers the HTTP requests of one job in Go or on goja. It keeps the
// fields that are written to an address, and adds them to the answer to a GET of it.
type Service struct {
	job     *wire.Job
	send    func(tracer.Event) // to the parent
	mu      sync.Mutex
	answers map[string]json.RawMessage
	written map[string]string
}

// A row is what has been written to one address.
type row struct{ Fields, ByStep map[string]json.RawMessage }

// A Response is a mock's answer to a request.
type Response struct {
	Status int    `json:"$status"`
	Error  string `json:"$error"` // if set, the request fails
	Body   string `json:"-"`
}

// NewService returns the service for a job that has a simulation.
func NewService(job *wire.Job, send func(tracer.Event)) *Service {
	var world World
	_ = json.Unmarshal(job.Simulation.Mocks, &world) // a job that is not sealed has none
	s := &Service{job: job, send: send, answers: world.Answers, written: map[string]string{}}
	maps.Copy(s.written, job.Simulation.Written)
	return s
}

// Serve answers a request, emits its event, and performs its effect. If there is no answer, empty is the body.
func (s *Service) Serve(engine *replay.Engine, at *replay.Call, r Request, empty string, emit func(tracer.Event)) Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	kind, key := Classify(r)
	address, _, _ := strings.Cut(r.URL, "?")
	e, entry := at.Event(tracer.Request), replay.Entry{Name: r.Method + " " + r.URL, Key: key}
	e.Text, e.State = entry.Name, cmp.Or(map[Kind]tracer.State{Read: tracer.StateRead, Model: tracer.StateModel}[kind], tracer.StateWrite)

	answer, given := s.answers[r.Method+" "+address]
	response := Response{Status: 200, Body: compact(answer)}
	_ = json.Unmarshal(answer, &response) // most answers have neither field
	if !given {
		response.Body, e.Code = empty, tracer.CodeSparse
	}
	if err := s.job.Fail(replay.Key{ID: e.Text}); err != nil {
		response.Error = err.Error()
	}
	switch {
	case response.Error != "", response.Status >= 400 && kind != Read:
		e.Code, response.Body = tracer.CodeFailed, empty
	case r.Method == "GET" && kind == Read:
		e.Code = cmp.Or(s.read(r.URL, &response), e.Code)
	case kind != Read && !engine.Ignores(entry):
		e.Code = cmp.Or(s.write(r, at.Key.ID != ""), e.Code)
	}
	if e.Value = tracer.Preview([]byte(response.Body)); e.State == tracer.StateWrite {
		e.Value = tracer.Preview([]byte(strings.TrimSpace(r.Body)))
	}
	if emit(e); kind != Read && e.Code != tracer.CodeFailed {
		engine.Effect(at, entry, kind.EffectCode())
	}
	return response
}

// A POST to such an address adds to a list, and does not change what is there.
var listURL = pattern(`/[a-zA-Z_-]+s/?(\?|$)`)

func (s *Service) write(r Request, inStep bool) (code tracer.Code) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(r.Body), &fields) != nil || r.Method == "DELETE" || r.Method == "POST" && listURL().MatchString(r.URL) {
		return ""
	}
	stored := s.row(r.URL)
	for name, value := range fields {
		if earlier := stored.ByStep[name]; inStep {
			stored.ByStep[name] = value
		} else if earlier != nil && compact(earlier) != compact(value) {
			code = tracer.CodeUndoes
			delete(stored.ByStep, name)
		}
		stored.Fields[name] = value
	}
	s.written[r.URL] = compact(stored)
	s.send(tracer.Event{Kind: wire.Written, Text: r.URL, Value: s.written[r.URL]})
	return code
}

func (s *Service) read(url string, response *Response) (code tracer.Code) {
	stored, fields := s.row(url), map[string]json.RawMessage{}
	if len(stored.Fields) == 0 || response.Status != 404 && response.Body != "null" && json.Unmarshal([]byte(response.Body), &fields) != nil {
		return ""
	}
	for name, value := range stored.ByStep {
		if compact(fields[name]) != compact(value) {
			code = tracer.CodeChanged
		}
	}
	maps.Copy(fields, stored.Fields)
	response.Status, response.Body = 200, compact(fields)
	return code
}

func (s *Service) row(url string) row {
	stored := row{map[string]json.RawMessage{}, map[string]json.RawMessage{}}
	_ = json.Unmarshal([]byte(s.written[url]), &stored) // it is empty until the first write
	return stored
}

func compact(value any) string {
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}
