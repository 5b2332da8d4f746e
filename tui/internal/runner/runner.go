// Package runner runs a lesson's scenarios in the lab.
package runner

import (
	"reentry/lessons"
	"reentry/sim/lab"
)

// A Runner runs scenarios.
type Runner struct {
	Lab    lab.Lab
	Limits lab.Limits // zero for the defaults

	// InPlace is for a user's own file, which runs in the caller's folder and in
	// real time. Otherwise each run has a scratch folder and the engine's clock.
	InPlace bool
}

// Spec returns what the lab is to open for a scenario.
func (r Runner) Spec(s lessons.Scenario) lab.Spec {
	spec := lab.Spec{Program: Program(s.Program), Interrupt: s.Interrupt, Durable: s.Durable, Limits: r.Limits}
	if r.InPlace {
		spec.Dir, spec.RealTime = ".", true
	}
	return spec
}

// Program returns a course's file as the lab takes it.
func Program(p lessons.Program) lab.Program {
	program := lab.Program{File: p.File, Source: p.Source}
	if p.Compiled {
		program.Builtin = p.Path
	}
	return program
}

// Answer returns a learner's file as [lessons.Exercise.Scenario] takes it.
func Answer(p lab.Program) lessons.Program {
	return lessons.Program{Path: p.File, File: p.File, Source: p.Source}
}

// Actions returns a scenario's or a beat's actions as the lab takes them.
func Actions(written []lessons.Action) ([]lab.Action, error) {
	actions := make([]lab.Action, len(written))
	for i, action := range written {
		var err error
		if action.Deploy != nil {
			actions[i] = lab.Deploy(Program(*action.Deploy))
		} else if actions[i], err = lab.ParseAction(action.Text); err != nil {
			return nil, err
		}
	}
	return actions, nil
}
