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
	"os"
	"path/filepath"
	"strings"
	"time"

	"reentry/tracer/textfile"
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

const maxSource = 1 << 20

var (
	errLanguage = errors.New("a program's name ends in .go, .js or .ts")
	errTooLarge = fmt.Errorf("the file is larger than the limit of %d MB", maxSource>>20)
)

// ReadProgram reads a Go or JavaScript file.
func ReadProgram(path string) (Program, error) {
	p := Program{File: filepath.Base(path)}
	data, err := readSource(path, p.language())
	if err != nil {
		return Program{}, fmt.Errorf("%s: %w", path, textfile.Cause(err))
	}
	p.Source = string(data)
	p.Path, err = filepath.Abs(path)
	return p.cleaned(), err
}

func readSource(path, language string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder: name one .go, .js or .ts file")
	case !info.Mode().IsRegular():
		return nil, errors.New("this is not a regular file")
	case language == "":
		return nil, errLanguage
	case info.Size() > maxSource:
		return nil, errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return data, CheckText(data)
}

// CheckText says why [ReadProgram] would refuse a file with these contents.
func CheckText(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("the file is empty")
	case len(data) > maxSource:
		return errTooLarge
	}
	_, err := textfile.Decode(data)
	return err
}

// Interrupts returns the interrupts that p can use, the default first. It returns nil for a plain program
// or script.
func Interrupts(p Program) []string {
	interrupts, _ := Spec{Program: p}.Interrupts() // one that does not compile has none
	return interrupts
}

// Interrupts is like [Interrupts], in the spec's runtime. It returns compile errors only for JavaScript.
func (s Spec) Interrupts() ([]string, error) {
	_, interrupts, err := inspect(s.Program.cleaned(), s.Runtime, true)
	return interrupts, err
}

func (p Program) language() string { return Language(p.File) }

// Language returns "go" or "js" by a file's name, or "" for neither. TypeScript is "js".
func Language(file string) string {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".go":
		return "go"
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx":
		return "js"
	}
	return ""
}

// cleaned returns p without a byte order mark or CRLF line endings.
func (p Program) cleaned() Program {
	p.Source = textfile.Clean(p.Source)
	return p
}

// A CompileError says why a program cannot be built.
type CompileError struct {
	File     string
	Problems []Problem
}

// A Problem is one error in a program's source.
type Problem = struct {
	Line, Column int // from 1; 0 if unknown
	Text         string
}

func (p Program) compileError(problems ...Problem) error { return &CompileError{p.File, problems} }

// Error has a line for each problem, in the form that editors follow.
func (e *CompileError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		place := e.File
		for _, n := range []int{p.Line, p.Column} {
			if n > 0 {
				place += fmt.Sprint(":", n)
			}
		}
		lines[i] = place + ": " + p.Text
	}
	return strings.Join(lines, "\n")
}
