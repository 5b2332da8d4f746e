//go:build !js

package lab

import (
	"cmp"
	"fmt"
	"strings"

	"reentry/sim"
	"reentry/sim/internal/outline"
	"reentry/sim/internal/trial"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/sim/lab/internal/gofile"
)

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
