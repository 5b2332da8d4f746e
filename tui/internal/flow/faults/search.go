// Package faults sets up a verify search for a scenario, and groups its schedules
// by step and fault, for a screen to draw or to describe in words.
package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/view/timeline"
)

// Caution is shown when a search begins.
const Caution = "This executes its steps hundreds of times."

// Options returns the search for a scenario's code, with its input and its events'
// values. If the scenario deploys, the last code is verified, and runs in flight begin on the first.
func Options(r runner.Runner, s lessons.Scenario) verify.Options {
	spec := r.Spec(s)
	opts := verify.Options{
		Lab: r.Lab, Program: spec.Program, Limits: spec.Limits, Inputs: []json.RawMessage{spec.Input}, Results: spec.Results, Dir: spec.Dir,
		Runtime: spec.Runtime, Function: spec.Function, Events: map[string][]json.RawMessage{},
	}
	for _, written := range s.Actions {
		if written.Deploy != nil {
			opts.Program, opts.Old = runner.Program(*written.Deploy), &spec.Program
		} else if action, err := lab.ParseAction(written.Text); err == nil { // the scenario's own run reports a bad one
			if event, value := action.Sends(); event != "" && value != nil {
				opts.Events[event] = append(opts.Events[event], value)
			}
		}
	}
	return opts
}

// Describe runs a search, and returns its results as paragraphs of unescaped text.
func Describe(ctx context.Context, opts verify.Options) ([]string, error) {
	var b Board
	opts.Tried = b.Add
	report, err := verify.Run(ctx, opts)
	if err != nil {
		return nil, err
	}
	var paragraphs []string
	for _, f := range report.Findings {
		paragraphs = append(paragraphs, fmt.Sprintf("%s, %s: %s\nTo see it: %s.\nThe lesson on it is %s.", timeline.Capital(timeline.LineIn(f.File, f.Line)), f.Code, f.Text, Actions(f.Trial), f.Lesson()))
	}
	if wrong := b.failures(); len(wrong) > 0 {
		const most = 20
		if len(wrong) > most {
			wrong = append(wrong[:most], fmt.Sprintf("And %d more.", len(wrong)-most))
		}
		paragraphs = append(paragraphs, "Where it went wrong:\n"+strings.Join(wrong, "\n"))
	}
	return append(append(paragraphs, Notes(report, opts)...), report.Summary()), nil
}

// Notes says what a search left out.
func Notes(report verify.Report, opts verify.Options) []string {
	all := report.Coverage.Notes(opts.Events)
	if len(all) > 0 || !report.Coverage.Complete() {
		all = append(all, "To change what is tested, use the command reentry verify, which takes flags.")
	}
	return all
}

// Actions lists the actions that reproduce a schedule.
func Actions(t verify.Trial) string {
	var actions []string
	for _, action := range t.Actions {
		for _, part := range action.Parts() {
			actions = append(actions, part.String())
		}
	}
	return strings.Join(actions, "; ")
}
