package tracer

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Inside holds the variables, stacks and heap paths of an event. They are recorded only on request.
type Inside struct {
	Vars   Vars     `json:"vars,omitzero"`    // of a [Line]
	Path   []string `json:"path,omitempty"`   // of a [Held]: names, from a root to the promise
	Frames []Frame  `json:"frames,omitempty"` // the stack of whatever made the event, innermost first
}

// A Frame is one call on a stack.
type Frame struct {
	Func  string `json:"func"`
	File  string `json:"file,omitempty"` // empty for the program's own; a [Source] event has the text of the engine's
	Line  int    `json:"line,omitempty"`
	State string `json:"state,omitempty"` // "await" or "yield" if it is suspended, in JavaScript
}

// A Var is a variable, with its value as short text.
type Var struct{ Name, Value string }

// Vars are in the order of their declaration. In JSON they are an object.
type Vars []Var

// Vars returns the variables that were in scope at a [Line].
func (e Event) Vars() Vars { return e.inside().Vars }

// Path returns what holds the promise of a [Held].
func (e Event) Path() []string { return e.inside().Path }

// Frames returns the event's stack, if it was read.
func (e Event) Frames() []Frame { return e.inside().Frames }

func (e Event) inside() Inside {
	if e.Inside == nil {
		return Inside{}
	}
	return *e.Inside
}

// MarshalJSON implements json.Marshaler.
func (vars Vars) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for _, v := range vars {
		b = append(appendString(appendString(b, "", v.Name), ":", v.Value), ',')
	}
	return append(bytes.TrimSuffix(b, []byte{','}), '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (vars *Vars) UnmarshalJSON(data []byte) error {
	object := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := object.Token(); opening != json.Delim('{') {
		return errors.New("vars is not an object")
	}
	for *vars = (Vars{}); object.More(); {
		name, _ := object.Token() // package json has checked the syntax
		v := Var{Name: name.(string)}
		if err := object.Decode(&v.Value); err != nil {
			return err
		}
		*vars = append(*vars, v)
	}
	return nil
}
