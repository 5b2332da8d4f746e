// Package faults sets up a verify search for a scenario, and groups its schedules
// by step and fault, for a screen to draw or to describe in words.
package faults

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/sim/verify"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/view/timeline"
)

// Caution is shown when a search begins.
const Caution = "This executes its steps hundreds of times."

// Options is [runner.Runner.VerifyOptions], with the values of the events that the scenario sends.
func Options(r runner.Runner, s lessons.Scenario) verify.Options {
	opts := r.VerifyOptions(s)
	for _, written := range s.Actions {
		action, err := lab.ParseAction(written.Text) // the scenario's own run reports a bad one
		if event, value := action.Sends(); err == nil && event != "" && value != nil {
			opts.Events[event] = append(opts.Events[event], value)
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
	var wrong []string
	for _, s := range b.Squares() {
		if s.Wrong > 0 {
			wrong = append(wrong, fmt.Sprintf("%s: %s.", s.Label(), s.Verdict()))
		}
	}
	const most = 20
	if len(wrong) > most {
		wrong = append(wrong[:most], fmt.Sprintf("And %d more.", len(wrong)-most))
	}
	if wrong != nil {
		paragraphs = append(paragraphs, "Where it went wrong:\n"+strings.Join(wrong, "\n"))
	}
	return append(append(paragraphs, Notes(report)...), report.Summary()), nil
}

// Notes says what a search left out.
func Notes(report verify.Report) []string {
	all := slices.Clip(report.Notes)
	if len(all) > 0 || !report.Coverage.Complete() {
		all = append(all, "To change what is tested, use the command reentry verify, which takes flags.")
	}
	return all
}

// Actions lists the actions that reproduce a schedule.
func Actions(t verify.Trial) string {
	var actions []string
	for _, action := range t.Parts() {
		actions = append(actions, action.String())
	}
	return strings.Join(actions, "; ")
}

// A Board holds the finished schedules, grouped by step and fault.
type Board struct {
	Steps          []*Row // in the order of the plan
	Whole          Row    // the schedules that are not about one step
	Tried, Planned int
}

// A Row holds the schedules of one step.
type Row struct {
	Step    string
	Squares map[verify.Fault]*Square
	number  int // of its first schedule
}

// A Square holds the schedules of one step and one fault.
type Square struct {
	Row          *Row
	Tried, Wrong int
	Sample       verify.Cell // the first in the plan that went wrong, or else the first
}

// Add puts a finished schedule on the board.
func (b *Board) Add(cell verify.Cell) {
	b.Tried, b.Planned = b.Tried+1, cell.Planned
	r := &b.Whole
	if i := slices.IndexFunc(b.Steps, func(r *Row) bool { return r.Step == cell.Step }); i >= 0 {
		r = b.Steps[i]
	} else if cell.Step != "" {
		r = &Row{Step: cell.Step, number: cell.Number}
		b.Steps = append(b.Steps, r)
	}
	if cell.Number <= r.number {
		r.number = cell.Number
		slices.SortStableFunc(b.Steps, func(a, b *Row) int { return a.number - b.number })
	}
	if r.Squares == nil {
		r.Squares = map[verify.Fault]*Square{}
	}
	s, wrong := cmp.Or(r.Squares[cell.Fault], &Square{Row: r, Sample: cell}), len(cell.Codes) > 0
	if r.Squares[cell.Fault] = s; wrong && s.Wrong == 0 || wrong == (s.Wrong > 0) && cell.Number < s.Sample.Number {
		s.Sample = cell
	}
	if s.Tried++; wrong {
		s.Wrong++
	}
}

// Rows returns the rows of the steps, and then the row of the whole workflow.
func (b *Board) Rows() []*Row { return append(slices.Clip(b.Steps), &b.Whole) }

// Faults returns a row's columns: the faults that were tried in any row of its kind.
// The faults that every step gets are always there, so that the grid does not move as it fills.
func (b *Board) Faults(of *Row) []verify.Fault {
	rows, always := b.Steps, []verify.Fault{verify.KillBefore, verify.KillBetween, verify.KillAfter, verify.FailOnce, verify.FailAlways}
	if of == &b.Whole {
		rows, always = []*Row{of}, nil
	}
	return slices.DeleteFunc(slices.Clone(verify.Faults), func(fault verify.Fault) bool {
		return !slices.Contains(always, fault) && !slices.ContainsFunc(rows, func(r *Row) bool { return r.Squares[fault] != nil })
	})
}

// Squares returns the squares that have a schedule, in reading order.
func (b *Board) Squares() (all []*Square) {
	for _, r := range b.Rows() {
		for _, fault := range verify.Faults {
			if s := r.Squares[fault]; s != nil {
				all = append(all, s)
			}
		}
	}
	return all
}

// Label names the square.
func (s *Square) Label() string {
	if s.Row.Step == "" {
		return string(s.Sample.Fault)
	}
	return fmt.Sprintf("%s, %s", s.Row.Step, s.Sample.Fault)
}

// Verdict says what the square's schedules found.
func (s *Square) Verdict() string {
	var names []string
	for _, code := range slices.Compact(slices.Sorted(slices.Values(s.Sample.Codes))) {
		names = append(names, string(code))
	}
	codes := strings.Join(names, ", ")
	switch {
	case s.Wrong == 0:
		return "nothing found"
	case s.Tried > 1:
		return fmt.Sprintf("%s in %d of %d", codes, s.Wrong, s.Tried)
	}
	return codes
}
