package pane

import (
	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Sentence says what an event means, in exactly rows lines of width cells.
func (s *Set) Sentence(event, width, rows int) []text.Line {
	marker, sentence := sentenceOf(s.timeline.At(event))
	return fitStatus(sentence.Hang(marker, width), marker, width, rows)
}

// Status is [Set.Sentence], plus the trace's outcome at the last event. If there is
// no room for both, the outcome replaces the sentence of a routine event.
func (s *Set) Status(event, width, rows int) []text.Line {
	state := s.timeline.At(event)
	marker, sentence := sentenceOf(state)
	lines := sentence.Hang(marker, width)
	if state.Index >= 0 && state.Index == s.end.Index {
		outcome := dim(s.timeline.Outcome()).Hang(bare("  "), width)
		if routine := state.Event.Kind == tracer.GC || state.Event.Kind == tracer.Exit; routine && len(lines)+len(outcome) > rows {
			lines = bare(s.timeline.Outcome()).Hang(marker, width)
		} else if len(lines) < rows {
			lines = append(lines, outcome...)
		}
	}
	return fitStatus(lines, marker, width, rows)
}

func sentenceOf(state timeline.State) (marker, sentence text.Line) {
	if state.Index < 0 {
		return nil, dim(state.Sentence())
	}
	return join(signOf(state.Event).with(""), bare(" ")), bare(state.Sentence())
}

func fitStatus(lines []text.Line, marker text.Line, width, rows int) []text.Line {
	if 0 < rows && rows < len(lines) {
		lines[rows-1] = join(lines[rows-1], lines[rows].Cut(max(marker.Width()-1, 0), width), bare("…"))
	}
	block := make([]text.Line, rows)
	copy(block, lines)
	for i, line := range block {
		block[i] = line.Fit(width)
	}
	return block
}

// A tick is what a cell of the scrubber has in it.
type tick uint8

const (
	noTick tick = iota
	runTick
	problemTick
)

// Scrubber returns a bar of width cells that shows where an event is in the
// trace, where runs begin, and where there are warnings.
func (s *Set) Scrubber(event, width int) text.Line {
	if width <= 0 {
		return nil
	}
	if len(s.ticks) != width {
		s.ticks = s.measureTicks(width)
	}
	cells, knob := make([]sign, width), s.cellOf(s.timeline.At(event).Index, width)
	for i, tick := range s.ticks {
		switch {
		case i == knob:
			cells[i] = sign{"●", theme.Accent}
		case tick == problemTick:
			cells[i] = signs[tracer.Warning]
		case i < knob:
			cells[i] = sign{[]string{"━", "┃"}[tick], theme.Running}
		default:
			cells[i] = sign{[]string{"─", "│"}[tick], theme.Border}
		}
	}
	return strokes(cells)
}

func (s *Set) measureTicks(width int) []tick {
	ticks := make([]tick, width)
	if runs := s.end.Events(tracer.Enter); runs.Len() <= width/5 { // more would be too dense to read
		for e := range runs.Last(runs.Len() - 1) {
			ticks[s.cellOf(e.Index, width)] = runTick
		}
	}
	for e := range s.end.Problems().All() {
		ticks[s.cellOf(e.Index, width)] = problemTick
	}
	return ticks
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
