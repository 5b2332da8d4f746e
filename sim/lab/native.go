//go:build !js

package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reentry/sim"
	"reentry/sim/host/node"
	"reentry/sim/internal/outline"
	"reentry/sim/internal/replay"
	"reentry/sim/internal/trial"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/sim/lab/internal/gofile"
	"reentry/sim/lab/internal/process"
	"reentry/sim/lab/store"
	"reentry/tracer"
)

// The native*.go files hold what needs an operating system: processes, Node, the go tool and the disk.

func startProcess(path, dir string) (Child, error) {
	// The user's GODEBUG and GOTRACEBACK would change the runtime's crash reports, which the session reads.
	return process.Start(path, dir, wire.Variable+"=1", "GODEBUG=", "GOTRACEBACK=")
}

// findBinary sets the path of the binary that runs the program, and builds it if needed.
func (l Lab) findBinary(ctx context.Context, code *executable, spec Spec) (err error) {
	code.stateless = spec.Simulation != nil && (code.language() == "js" || gofile.IsStateless(code.Source)) // JavaScript gets a new runtime each time
	if code.language() != "js" && code.Builtin == "" {
		hooks := gofile.Hooks{Prints: true, Unwinding: spec.Stacks, Lines: spec.Lines, Guard: gofile.Watched}
		if spec.Simulation.sealed() {
			hooks.Guard = gofile.Sealed
		}
		code.path, err = l.build(ctx, code.Program, hooks)
		return err
	}
	if code.runtime == Node {
		if _, err := node.Path(); err != nil {
			return err
		}
	}
	if code.path = l.Self; code.path == "" {
		code.path, err = os.Executable()
	}
	return err
}

// FindNode returns the version of the user's Node, or why it can't be used.
func FindNode() (version string, err error) { return node.Version() }

func inspectForNode(p Program, mocked bool) ([]string, error) {
	options := p.forJS()
	options.Mocked = mocked
	return node.Inspect(options)
}

// makeScratch creates a temporary working folder and memo file, if the spec needs them and names none.
func (s *Session) makeScratch() (err error) {
	needsDB := s.spec.Durable && s.spec.DB == ""
	if s.spec.Dir != "" && !needsDB && s.spec.Simulation == nil {
		return nil
	}
	parent := ""
	if pool := s.pool(); pool != nil {
		if parent, err = pool.folder(); err != nil {
			return err
		}
	}
	if s.scratch, err = os.MkdirTemp(parent, "reentry-run-"); err != nil {
		return err
	}
	if s.spec.Simulation != nil && s.spec.Dir != "" {
		if s.spec.Dir, err = filepath.Abs(s.spec.Dir); err != nil || s.spec.Simulation.sealed() {
			return err
		}
		linkEntries(s.spec.Dir, s.scratch)
	}
	if !needsDB {
		s.spec.Dir = s.scratch
		return nil
	}
	s.spec.DB = filepath.Join(s.scratch, "memo.db")
	if s.spec.Dir == "" {
		s.spec.Dir = filepath.Join(s.scratch, "work")
		return os.Mkdir(s.spec.Dir, 0o700)
	}
	return nil
}

// linkEntries lets a workflow that runs in a scratch folder read the project's files.
func linkEntries(project, scratch string) {
	entries, _ := os.ReadDir(project) // a step that needs a missing file reports it
	for _, entry := range entries {
		_ = os.Symlink(filepath.Join(project, entry.Name()), filepath.Join(scratch, entry.Name()))
	}
}

// open loads a memo file, and writes every later change to it.
func (m *memo) open(path string) error {
	file, err := store.Open(path)
	if err != nil {
		return err
	}
	m.disk, m.state = file, file.State
	m.opened = m.state
	for _, step := range file.Steps {
		m.saves = wire.Append(m.saves, wire.SaveMessage(step.Key, step.Record))
		if step.Record.Until.IsZero() {
			m.loaded = append(m.loaded, (&replay.Call{Key: step.Key, Run: tracer.NoRun}).ResultEvent(tracer.MemoLoad, step.Record))
		}
	}
	for _, effect := range file.Effects {
		loaded := tracer.Event{Kind: tracer.EffectLoad, Run: tracer.NoRun, Text: effect.Name, Value: effect.Key}
		m.effects, m.loaded = wire.Append(m.effects, loaded), append(m.loaded, loaded)
	}
	return nil
}

var bundler js.Bundler = bundle.ForGoja

func importsInngest(p Program) bool { return bundle.Follow(p.forJS()).Inngest }

func goInterrupts(p Program) []string {
	switch gofile.Entry(p.Source) {
	case gofile.PlainFunc:
		return nil
	case gofile.EngineFunc:
		return []string{trial.Yours, trial.Sim}
	}
	return []string{string(sim.Park), string(sim.Panic), string(sim.Channel), string(sim.Goexit), string(sim.Guarded)}
}

// checkGo finds the errors that need no compiler.
func checkGo(p Program) (*gofile.File, error) {
	if p.language() != "go" {
		return nil, fmt.Errorf("%s: %w", p.File, errLanguage)
	}
	if err := CheckText([]byte(strings.TrimRight(p.Source, " \t\n"))); err != nil {
		return nil, p.compileError(Problem{Text: err.Error()})
	}
	file, problems := gofile.Parse(p.File, p.Source)
	if len(problems) > 0 {
		return nil, p.compileError(problems...)
	}
	return file, nil
}

// Outline returns the steps in the source of the spec's workflow.
func (s Spec) Outline() (*outline.Outline, error) {
	p := s.Program.cleaned()
	if p.language() == "js" {
		made, err := once(cmp.Or(s.Simulation, &Simulation{}).Pool, p, func() (js.Bundle, error) { return bundle.ForOutline(p.forJS()) })
		if err != nil {
			return nil, err
		}
		return made.Outline(s.Function)
	}
	file, err := checkGo(p)
	if err != nil {
		return nil, err
	}
	return file.Outline(), nil
}

// Imports returns the paths of the user's files that p imports, directly or not.
func Imports(p Program) []string {
	if p.language() != "js" {
		return nil
	}
	return bundle.Follow(p.forJS()).Files
}
