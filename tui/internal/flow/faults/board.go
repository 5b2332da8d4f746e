package faults

import (
	"fmt"
	"slices"
	"strings"

	"reentry/sim/verify"
)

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
	Tried, Wrong int
	Sample       verify.Cell // the first in the plan that went wrong, or else the first
}

// Add puts a finished schedule on the board.
func (b *Board) Add(cell verify.Cell) {
	b.Tried, b.Planned = b.Tried+1, cell.Planned
	r := &b.Whole
	if cell.Step != "" {
		r = b.rowFor(cell)
	}
	if r.Squares == nil {
		r.Squares = map[verify.Fault]*Square{}
	}
	s := r.Squares[cell.Fault]
	if s == nil {
		s = &Square{Sample: cell}
		r.Squares[cell.Fault] = s
	}
	wrong := len(cell.Codes) > 0
	if wrong && s.Wrong == 0 || wrong == (s.Wrong > 0) && cell.Number < s.Sample.Number {
		s.Sample = cell
	}
	if s.Tried++; wrong {
		s.Wrong++
	}
}

func (b *Board) rowFor(cell verify.Cell) *Row {
	r := &Row{Step: cell.Step, number: cell.Number}
	if i := slices.IndexFunc(b.Steps, func(r *Row) bool { return r.Step == cell.Step }); i >= 0 {
		if r = b.Steps[i]; r.number < cell.Number {
			return r
		}
		r.number, b.Steps = cell.Number, slices.Delete(b.Steps, i, i+1)
	}
	at, _ := slices.BinarySearchFunc(b.Steps, r.number, func(r *Row, number int) int { return r.number - number })
	b.Steps = slices.Insert(b.Steps, at, r)
	return r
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

// failures names each square that went wrong, and how.
func (b *Board) failures() (lines []string) {
	for _, r := range b.Rows() {
		for _, fault := range verify.Faults {
			if s := r.Squares[fault]; s != nil && s.Wrong > 0 {
				lines = append(lines, fmt.Sprintf("%s: %s.", r.Label(fault), s.Verdict()))
			}
		}
	}
	return lines
}

// Label names one of the row's squares.
func (r *Row) Label(fault verify.Fault) string {
	if r.Step == "" {
		return string(fault)
	}
	return fmt.Sprintf("%s, %s", r.Step, fault)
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
