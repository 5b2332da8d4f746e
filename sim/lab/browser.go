//go:build js

package lab

import (
	"context"
	"errors"

	"reentry/sim/internal/outline"
	"reentry/sim/js"
)

// This file replaces the native*.go files in a browser, which has no processes and no disk.
// Programs run there only on goja, through [Lab.Executor].

var errBrowser = errors.New("this needs the installed reentry program: a browser can only run JavaScript on goja")

// esbuild would add too much to the download, so there is no TypeScript or import.
var bundler js.Bundler

// Outline returns the steps in the source of the spec's workflow.
func (s Spec) Outline() (*outline.Outline, error) {
	tree, err := js.Parse(s.Program.forJS())
	if err != nil {
		return nil, err
	}
	return tree.Outline(s.Function), nil
}

// FindNode always fails in a browser.
func FindNode() (version string, err error) { return "", errBrowser }

// Toolchain always fails in a browser.
func (Lab) Toolchain(context.Context) (string, error) { return "", errBrowser }

// Module always fails in a browser.
func (Lab) Module(string) error { return errBrowser }

func (Lab) findBinary(context.Context, *executable, Spec) error { return errBrowser }
func (*Session) makeScratch() error                             { return errBrowser }
func startProcess(_, _ string) (Child, error)                   { return nil, errBrowser }
func (*memo) open(string) error                                 { return errBrowser }
func inspectForNode(Program, bool) ([]string, error)            { return nil, errBrowser }
func importsInngest(Program) bool                               { return false }
func goInterrupts(Program) []string                             { return nil }
