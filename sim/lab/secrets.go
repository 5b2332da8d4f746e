package lab

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"reentry/sim/lab/internal/secret"
	"reentry/tracer"
)

var readsEnvironment = regexp.MustCompile(`\benv\b|Getenv|Environ|Env\(`)

// secretsOf returns the secrets that a program can read when it runs in dir. A built-in program reads
// none, so its trace is the same in every environment.
func secretsOf(p Program, dir string) *secret.Set {
	if p.Builtin != "" || p.Path == "" && !readsEnvironment.MatchString(p.Source) {
		return nil
	}
	var folders []string
	if dir != "" {
		folders = append(folders, dir)
	}
	if p.Path != "" {
		folders = append(folders, filepath.Dir(p.Path))
	}
	return secret.Find(append(os.Environ(), secret.InDotenv(folders...)...), p.Source)
}

// hidden returns e with its secrets replaced. The memo and the child keep the real values.
func (s *Session) hidden(e tracer.Event) tracer.Event {
	hide := s.secrets.Hide
	e.Step, e.Text, e.Value, e.Stack = hide(e.Step), hide(e.Text), hide(e.Value), hide(e.Stack)
	if e.Kind == tracer.Wait || e.Kind == tracer.Woke { // it may be an event's name
		e.Code = tracer.Code(hide(string(e.Code)))
	}
	if e.Inside != nil {
		for i, v := range e.Inside.Vars {
			e.Inside.Vars[i].Value = hide(v.Value)
		}
		for i, name := range e.Inside.Path {
			e.Inside.Path[i] = hide(name)
		}
	}
	return e
}

func (s *Session) hiddenResult(result tracer.JSON) tracer.JSON {
	hidden := []byte(s.secrets.Hide(string(result)))
	if string(hidden) != string(result) && !json.Valid(hidden) { // the secret was a number
		hidden, _ = json.Marshal(string(hidden)) // a string always encodes
	}
	return tracer.JSON(hidden)
}

// revealed lets an action name a step or an event as the trace does, with $NAME in it.
func (s *Session) revealed(a Action) Action {
	reveal := s.secrets.Reveal
	a.step, a.event, a.order = reveal(a.step), reveal(a.event), slices.Clone(a.order)
	for i, step := range a.order {
		a.order[i] = reveal(step)
	}
	return a
}
