// Package lab runs a program under limits, and returns its trace.
//
// Workflows leak goroutines, deadlock and crash, some on purpose, so they run in a [Child]: a child
// process, unless the lab has an [Executor]. The caller is the parent. Its [Session] keeps the memo, hands
// it to each child, and records what the child reports. The lab is not a security sandbox.
package lab

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// A Lab builds and runs programs.
type Lab struct {
	Engine fs.FS  // the source of sim and tracer, rooted at the module
	Home   string // the folder to build in
	Self   string // an executable that calls [Serve]; empty for this one

	Executor Executor // runs programs on goja; nil for child processes
}

// A Program is one Go or JavaScript file.
type Program struct {
	File     string // its name, whose extension gives the language
	Source   string
	Path     string // its location on disk, for its imports; empty if it has none
	InCourse string // its path within a course, such as "panic/workflow.go"; empty for a user's own file
	Builtin  string // its key in the [Registry], if it is compiled in
}

// A Spec says what to run, and how.
type Spec struct {
	Program    Program
	Interrupt  string // empty for the program's default
	Runtime    string // for JavaScript: [Goja], [Node], or empty to use Node only if it imports Inngest's SDK
	Function   string // the ID of an Inngest function; empty if the file has one
	Durable    bool   // give each run a process, and keep the memo on disk
	DB         string // the memo's file, which implies Durable; empty for a scratch one
	Dir        string // the working folder; empty for a scratch one that lasts the session
	RealTime   bool   // the clock ticks; otherwise only actions and backoffs move it
	Limits     Limits
	Simulation *Simulation // nil to use the real clock, network and files
	Spare      *Spare      // if set together with Dir, each run in Node leaves a process ready for the next

	// Extra detail, each of which costs time.
	Lines   bool // a line event before each statement. Watching variables keeps them alive
	Stacks  bool // the frames of each event, defers and recovers, and the engine's source
	Holders bool // what holds each promise that is not finalized

	Input   json.RawMessage            // nil for none, or for the one that DB holds
	Results map[string]json.RawMessage // by ID or ID#N, results that steps return without being called
}

func (s Spec) checkValues() (err error) {
	if s.Input != nil {
		err = checkValue("the input", s.Input, s.Limits.Result)
	}
	for step, value := range s.Results {
		err = cmp.Or(err, checkValue(fmt.Sprintf("the result for %q", step), value, s.Limits.Result))
	}
	return err
}

func checkValue(what string, value json.RawMessage, limit int64) error {
	if size := int64(len(value)); size > limit {
		return fmt.Errorf("%s has %s, and the limit is %s", what, formatBytes(size), formatBytes(limit))
	}
	if !json.Valid(value) {
		return fmt.Errorf("%s is not JSON", what)
	}
	return nil
}

// Limits stop a runaway program. They apply to each action separately, and a zero field takes its value
// from [DefaultLimits].
type Limits struct {
	Time   time.Duration // for all its processes, not counting the time to build and start them
	Events int64
	Output int64 // bytes printed
	Result int64 // bytes of one step's JSON
	Memory int64 // bytes resident
}

// DefaultLimits leave room for a workflow of 1,000 steps.
var DefaultLimits = Limits{Time: 10 * time.Second, Events: 2_000_000, Output: 16 << 20, Result: 4 << 20, Memory: 1 << 30}

func (l Limits) orDefaults() Limits {
	d := DefaultLimits
	return Limits{
		Time: cmp.Or(l.Time, d.Time), Events: cmp.Or(l.Events, d.Events), Output: cmp.Or(l.Output, d.Output),
		Result: cmp.Or(l.Result, d.Result), Memory: cmp.Or(l.Memory, d.Memory),
	}
}

// ErrNotJSON says how to write a value.
var ErrNotJSON = errors.New(`want JSON, such as 42, '"text"' or '{"key": "value"}'`)

// ParseResult reads STEP=JSON, for [Spec.Results].
func ParseResult(text string) (step string, value json.RawMessage, err error) {
	for at, c := range text { // an ID may have an = of its own
		if c == '=' && json.Valid([]byte(text[at+1:])) {
			return text[:at], json.RawMessage(text[at+1:]), nil
		}
	}
	if !strings.Contains(text, "=") {
		return "", nil, errors.New("want STEP=JSON")
	}
	return "", nil, ErrNotJSON
}
