package grid

import (
	"fmt"
	"slices"
	"strings"

	"reentry/sim/verify"
)

// A board is the schedules that have ended, by the step and the fault.
type board struct {
	steps          []*row // in the order that they came up
	whole          row    // the schedules that disturb no one step
	tried, planned int
}

type row struct {
	step    string
	number  int // of its first schedule
	squares map[verify.Fault]*square
}

// A square is all the schedules of one step and fault.
type square struct {
	tried, wrong int
	sample       verify.Cell // the first in the plan that went wrong, or else the first
}

func (b *board) add(cell verify.Cell) {
	b.tried, b.planned = b.tried+1, cell.Planned
	r := &b.whole
	if cell.Step != "" {
		r = b.rowFor(cell)
	}
	if r.squares == nil {
		r.squares = map[verify.Fault]*square{}
	}
	s := r.squares[cell.Fault]
	if s == nil {
		s = &square{sample: cell}
		r.squares[cell.Fault] = s
	}
	wrong := len(cell.Codes) > 0
	if wrong && s.wrong == 0 || wrong == (s.wrong > 0) && cell.Number < s.sample.Number {
		s.sample = cell
	}
	if s.tried++; wrong {
		s.wrong++
	}
}

func (b *board) rowFor(cell verify.Cell) *row {
	r := &row{step: cell.Step, number: cell.Number}
	if i := slices.IndexFunc(b.steps, func(r *row) bool { return r.step == cell.Step }); i >= 0 {
		if r = b.steps[i]; r.number < cell.Number {
			return r
		}
		r.number, b.steps = cell.Number, slices.Delete(b.steps, i, i+1)
	}
	at, _ := slices.BinarySearchFunc(b.steps, r.number, func(r *row, number int) int { return r.number - number })
	b.steps = slices.Insert(b.steps, at, r)
	return r
}

// rows returns those of the steps, and last that of the whole workflow.
func (b *board) rows() []*row { return append(slices.Clip(b.steps), &b.whole) }

// faults returns the columns of a row: those in which its kind of row has a schedule.
// Those that any step gets are there from the start, so that the grid stays still as it fills.
func (b *board) faults(of *row) []verify.Fault {
	rows, always := b.steps, []verify.Fault{verify.KillBefore, verify.KillBetween, verify.KillAfter, verify.FailOnce, verify.FailForGood}
	if of == &b.whole {
		rows, always = []*row{of}, nil
	}
	return slices.DeleteFunc(slices.Clone(verify.Faults), func(fault verify.Fault) bool {
		return !slices.Contains(always, fault) && !slices.ContainsFunc(rows, func(r *row) bool { return r.squares[fault] != nil })
	})
}

// wrong names each square that went wrong, and how.
func (b *board) wrong() (lines []string) {
	for _, r := range b.rows() {
		for _, fault := range verify.Faults {
			if s := r.squares[fault]; s != nil && s.wrong > 0 {
				lines = append(lines, fmt.Sprintf("%s: %s.", r.label(fault), s.verdict()))
			}
		}
	}
	return lines
}

func (r *row) label(fault verify.Fault) string {
	if r.step == "" {
		return string(fault)
	}
	return fmt.Sprintf("%s, %s", r.step, fault)
}

func (s *square) verdict() string {
	var names []string
	for _, code := range slices.Compact(slices.Sorted(slices.Values(s.sample.Codes))) {
		names = append(names, string(code))
	}
	codes := strings.Join(names, ", ")
	switch {
	case s.wrong == 0:
		return "nothing found"
	case s.tried > 1:
		return fmt.Sprintf("%s in %d of %d", codes, s.wrong, s.tried)
	}
	return codes
}
