// Package mock is the outside world under verify and --mock. It has the values that stand in for
// that world, and the rules for which HTTP requests are safe to repeat. Package script has
// the part that runs in Node, which finds the values and answers calls with them.
package mock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"reentry/tracer/textfile"
)

// A World is one set of mock values. Every schedule that uses it begins with the same ones.
type World struct {
	Input   json.RawMessage            `json:"input,omitempty"`   // event.data
	User    json.RawMessage            `json:"user,omitempty"`    // event.user
	Env     map[string]string          `json:"env,omitempty"`     // for variables that are not set
	Answers map[string]json.RawMessage `json:"answers,omitempty"` // by the name of the call
	Results map[string]json.RawMessage `json:"results,omitempty"` // of steps that the function cannot get past otherwise
	Unique  map[string][][]string      `json:"unique,omitempty"`  // each table's unique keys
}

// Worlds holds each function's worlds, by its ID. A plain workflow's ID is empty.
type Worlds map[string][]World

// For returns a function's worlds, or nil. An input replaces theirs.
func (w Worlds) For(function string, input json.RawMessage) []World {
	worlds := slices.Clone(w[function])
	for i := 0; i < len(worlds) && input != nil; i++ {
		worlds[i].Input = input
	}
	return worlds
}

const version = 1

type file struct {
	Version   int    `json:"version"`
	Functions Worlds `json:"functions"`
}

// ReadFile reads what [Worlds.Encode] wrote, which a person may have edited.
func ReadFile(path string) (Worlds, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var f file
	decoder := json.NewDecoder(bytes.NewReader(textfile.TrimMark(data)))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&f); err == nil && (f.Version == 0 || f.Functions == nil || decoder.More()) {
		err = errors.New(`want one object, with "version" and "functions"`)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path = fmt.Sprint(path, ":", 1+bytes.Count(data[:syntax.Offset], []byte("\n")))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid file of mocks: %w", path, err)
	}
	if f.Version != version {
		return nil, fmt.Errorf("%s has version %d, and this reentry reads mocks of version %d", path, f.Version, version)
	}
	return f.Functions, nil
}

// Encode returns the text of a file of mocks.
func (w Worlds) Encode() []byte {
	text, _ := json.MarshalIndent(file{version, w}, "", "  ") // its values were decoded from JSON
	return append(text, '\n')
}
