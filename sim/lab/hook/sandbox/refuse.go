// Package sandbox replaces, in a sealed job, the standard library's functions that use files, start
// programs or open connections. It guards against accidents, not against code that tries to escape.
package sandbox

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"reflect"
	"regexp"
	"slices"

	"reentry/sim/internal/child"
	"reentry/tracer"
)

var isNetwork = regexp.MustCompile(`^((tcp|udp|ip)[46]?|unix(gram|packet)?|<nil>|)$`)

// Failing returns a function of the same type as connect, whose last result is an
// error. It only returns that error, which names the address among its arguments.
func Failing[Func any](name string, connect Func) Func {
	signature := reflect.TypeOf(connect)
	return reflect.MakeFunc(signature, func(arguments []reflect.Value) (results []reflect.Value) {
		target := name
		for _, argument := range slices.Backward(arguments) {
			switch value := argument.Interface().(type) {
			case string, interface{ Network() string }:
				if text := fmt.Sprint(value); !isNetwork.MatchString(text) {
					target = text
				}
			}
		}
		for i := range signature.NumOut() - 1 {
			results = append(results, reflect.Zero(signature.Out(i)))
		}
		return append(results, reflect.ValueOf(child.Refuse(tracer.StateConnection, target)))
	}).Interface().(Func)
}

// Cmd replaces [exec.Cmd]. It never starts.
type Cmd exec.Cmd

// Command replaces [exec.Command].
func Command(name string, arguments ...string) *Cmd { return (*Cmd)(exec.Command(name, arguments...)) }

// CommandContext replaces [exec.CommandContext].
func CommandContext(_ context.Context, name string, arguments ...string) *Cmd {
	return Command(name, arguments...)
}

func (c *Cmd) Start() error {
	name := c.Path
	if len(c.Args) > 0 {
		name = c.Args[0]
	}
	return child.Refuse(tracer.StateProgram, name)
}

func (c *Cmd) Run() error                         { return c.Start() }
func (c *Cmd) Output() ([]byte, error)            { return nil, c.Start() }
func (c *Cmd) CombinedOutput() ([]byte, error)    { return nil, c.Start() }
func (c *Cmd) StdinPipe() (io.WriteCloser, error) { return nil, c.Start() }
func (c *Cmd) StdoutPipe() (io.ReadCloser, error) { return nil, c.Start() }
func (c *Cmd) StderrPipe() (io.ReadCloser, error) { return nil, c.Start() }
func (c *Cmd) Wait() error                        { return (*exec.Cmd)(c).Wait() }
func (c *Cmd) Environ() []string                  { return (*exec.Cmd)(c).Environ() }
func (c *Cmd) String() string                     { return (*exec.Cmd)(c).String() }
