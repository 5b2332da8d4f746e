package lab

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"reentry/sim/host/goja"
	"reentry/sim/host/node"
	"reentry/sim/internal/child"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/tracer"
)

// The runtimes of JavaScript.
const (
	Goja = "goja"
	Node = "node"
)

// A Refusal says why a program was not run, and is a mistake in how it was asked for.
type Refusal = node.Refusal

// HasNode reports whether there is a Node on the PATH, and starts none.
func HasNode() bool {
	_, err := node.Path()
	return err == nil
}

// FindNode returns the version of the user's Node, or why it will not do.
func FindNode() (version string, err error) { return node.Version() }

// Imports returns the paths of the user's other files that p leads to, as far as
// they can be followed.
func Imports(p Program) []string {
	if p.language() != "js" {
		return nil
	}
	return bundle.Follow(p.forJS()).Files
}

func (p Program) forJS() js.Options {
	return js.Options{File: p.File, Source: p.Source, Path: p.Path, Bundler: bundle.ForGoja}
}

// inspectJS returns where p is to run, given the runtime that was asked for, if
// any, and the interrupts that it can run under there.
func inspectJS(p Program, asked string) (runtime string, interrupts []string, err error) {
	if err := CheckText([]byte(p.Source)); err != nil {
		return "", nil, &CompileError{File: p.File, Problems: []Problem{{Text: err.Error()}}}
	}
	if p.hasJSX() {
		if asked = cmp.Or(asked, Node); asked == Goja {
			return "", nil, fmt.Errorf("%s may hold JSX, which runs in %s and not on %s", p.File, Node, Goja)
		}
	}
	switch asked {
	case "", Goja:
		runtime = Goja
		// What leads to a package fails here, so no other file is followed twice.
		if interrupts, err = goja.Inspect(p.forJS()); asked == Goja || err == nil && !p.requires() || !bundle.Follow(p.forJS()).Inngest {
			break
		}
		fallthrough
	case Node:
		runtime = Node
		interrupts, err = node.Inspect(p.forJS())
	default:
		return "", nil, fmt.Errorf("there is no runtime %q: choose %s or %s", asked, Goja, Node)
	}
	if syntax, ok := errors.AsType[*js.SyntaxError](err); ok {
		err = &CompileError{File: p.File, Problems: []Problem{{Line: syntax.Line, Column: syntax.Column, Text: syntax.Text}}}
	}
	return runtime, interrupts, err
}

func (p Program) hasJSX() bool {
	extension := strings.ToLower(filepath.Ext(p.File))
	return extension == ".jsx" || extension == ".tsx"
}

// requires reports whether p may import in a way that goja sees only as it runs.
func (p Program) requires() bool { return strings.Contains(p.Source, "require") }

// runInNode is the child's part.
func runInNode(options js.Options, job *wire.Job) (tracer.Outcome, error) {
	rehearsal := cmp.Or(job.Simulation, &wire.Simulation{})
	outcome, err := node.Run(node.Options{
		Options: options, Function: job.Function, Stays: rehearsal.Stays, Scratch: rehearsal.Scratch,
		Started: func(version string, pid int) { child.Tell(tracer.Event{Kind: wire.Node, Value: version, Count: pid}) },
	})
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		choices, _ := json.Marshal(refusal.Choices) // strings always encode
		child.Tell(tracer.Event{Kind: wire.Refused, Text: refusal.Text, Value: string(choices)})
	}
	return outcome, err
}

// refused ends a child that would not run the program.
func (v *invocation) refused(message tracer.Event) error {
	refusal := &Refusal{Text: v.session.secrets.Hide(message.Text)}
	_ = json.Unmarshal([]byte(message.Value), &refusal.Choices) // the child wrote it
	v.end(tracer.Event{Kind: tracer.Stop, Code: tracer.CodeRefused, Text: refusal.Text}, refusal)
	return errEnded
}
