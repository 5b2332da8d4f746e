package pane

import (
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A sign is the glyph and color that a kind of event has in every pane.
type sign struct {
	glyph string
	role  theme.Role
}

var signs = map[tracer.Kind]sign{
	tracer.Enter:          {"●", theme.Running},
	tracer.MemoHit:        {"◆", theme.Hit},
	tracer.MemoMiss:       {"◇", theme.Miss},
	tracer.StepRun:        {"►", theme.Running},
	tracer.StepFail:       {"✗", theme.Miss},
	tracer.MemoSave:       {"✚", theme.Saved},
	tracer.MemoLoad:       {"✚", theme.Saved},
	tracer.Interrupt:      {"↯", theme.Interrupt},
	tracer.Resume:         {"►", theme.Running},
	tracer.Return:         {"✓", theme.Good},
	tracer.Parked:         {"■", theme.Parked},
	tracer.Exited:         {"·", theme.Dim},
	tracer.Print:          {"›", theme.Dim},
	tracer.GC:             {"◌", theme.Finalized},
	tracer.Finalized:      {"○", theme.Finalized},
	tracer.Warning:        {"▲", theme.Warning},
	tracer.Held:           {"●", theme.Leaked},
	tracer.HeapSkipped:    {"◌", theme.Dim},
	tracer.Line:           {"►", theme.Running},
	tracer.Defer:          {"↑", theme.Interrupt},
	tracer.Recover:        {"■", theme.Interrupt},
	tracer.TaskQueued:     {"◦", theme.Parked},
	tracer.TaskRun:        {"►", theme.Running},
	tracer.TaskDrop:       {"✗", theme.Dim},
	tracer.Wait:           {"◔", theme.Parked},
	tracer.Woke:           {"◔", theme.Running},
	tracer.Clock:          {"◔", theme.Accent},
	tracer.Signal:         {"»", theme.Accent},
	tracer.Note:           {"»", theme.Dim},
	tracer.Deploy:         {"↑", theme.Accent},
	tracer.Cancel:         {"»", theme.Interrupt},
	tracer.Effect:         {"✓", theme.Saved},
	tracer.Overruled:      {"»", theme.Dim},
	tracer.Request:        {"»", theme.Dim},
	tracer.Blocked:        {"»", theme.Dim},
	tracer.EffectLoad:     {"✓", theme.Saved},
	timeline.ExpectedLeak: {"■", theme.Parked},
	tracer.Exit:           {"·", theme.Dim},
	tracer.Crash:          {"✗", theme.Bad},
	tracer.Stop:           {"✗", theme.Bad},
}

func signOf(e tracer.Event) sign {
	if e.State == tracer.StateError {
		return signs[tracer.Crash]
	}
	return signs[e.Kind]
}

// with returns the sign's glyph and some words after it.
func (s sign) with(words string) text.Line {
	if words == "" {
		return text.In(s.role, s.glyph)
	}
	return text.In(s.role, s.glyph+" "+words)
}

// bullet returns the sign's glyph and a space.
func (s sign) bullet() text.Line { return join(s.with(""), bare(" ")) }

// RoleOf returns the role that an event has in every pane.
func RoleOf(e tracer.Event) theme.Role { return signOf(e).role }

// Sentence says what an event means, in exactly rows lines of width cells.
func (s *Set) Sentence(event, width, rows int) []text.Line {
	return s.status(s.timeline.At(event), "", width, rows)
}

// Status is [Set.Sentence], plus the trace's outcome at the last event. If there is
// no room for both, the outcome replaces the sentence of a routine event.
func (s *Set) Status(event, width, rows int) []text.Line {
	if event < s.end.Index {
		return s.Sentence(event, width, rows)
	}
	return s.status(s.end, s.timeline.Outcome(), width, rows)
}

func (s *Set) status(state timeline.State, outcome string, width, rows int) []text.Line {
	marker, sentence := signOf(state.Event).bullet(), bare(state.Sentence())
	if state.Index < 0 {
		marker, sentence, outcome = nil, dim(state.Sentence()), ""
	}
	lines := sentence.Hang(marker, width)
	if outcome != "" {
		more := dim(outcome).Hang(bare("  "), width)
		if routine := state.Event.Kind == tracer.GC || state.Event.Kind == tracer.Exit; routine && len(lines)+len(more) > rows {
			lines = bare(outcome).Hang(marker, width)
		} else if len(lines) < rows {
			lines = append(lines, more...)
		}
	}
	if 0 < rows && rows < len(lines) {
		lines[rows-1] = join(lines[rows-1], lines[rows].Cut(max(marker.Width()-1, 0), width), bare("…"))
	}
	return text.FitLines(lines, width, rows)
}

// Scrubber returns a bar of width cells that shows where an event is in the
// trace, where runs begin, and where there are warnings.
func (s *Set) Scrubber(event, width int) text.Line {
	if width <= 0 {
		return nil
	}
	knob := s.cellOf(s.timeline.At(event).Index, width)
	cells := append(slices.Repeat([]sign{{"━", theme.Running}}, knob), slices.Repeat([]sign{{"─", theme.Border}}, width-knob)...)
	if runs := s.end.Events(tracer.Enter); runs.Len() <= width/5 { // more would be too dense to read
		for e := range runs.Last(runs.Len() - 1) {
			cell := s.cellOf(e.Index, width)
			cells[cell].glyph = either(cell < knob, "┃", "│")
		}
	}
	for e := range s.end.Problems().All() {
		cells[s.cellOf(e.Index, width)] = signs[tracer.Warning]
	}
	cells[knob] = sign{"●", theme.Accent}
	return strokes(cells)
}

// cellOf returns the cell of the scrubber for an event. The first is the start.
func (s *Set) cellOf(event, width int) int {
	length := max(s.timeline.Len(), 1)
	return ((event+1)*(width-1) + length/2) / length
}

// EventAt returns the event at a cell of a scrubber.
func (s *Set) EventAt(cell, width int) int {
	span := max(width-1, 1)
	return (clamp(cell, 0, span)*s.timeline.Len()+span/2)/span - 1
}
