package pane

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Stack shows the frames of the code that made the event, and of what is parked. The
// outermost frame is at the top, so a panic moves upward.
var Stack = define("stack", kind{
	draw: scene.stack, say: scene.sayStack, want: (*Set).wantStack, rank: 85, extra: true,
	hasContent: func(s *Set) bool { return s.end.Stacks().Len() > 0 },
})

// mostParkedStacks is how many are drawn after the event's own.
const mostParkedStacks = 3

func (s *Set) wantStack() want {
	const mostMeasured, noteWidth = 300, 18
	rows, cells, events := 2, 0, s.end.Stacks()
	for e := range events.Range(0, mostMeasured) {
		frames := e.Frames()
		rows = max(rows, len(frames)+1)
		for _, f := range frames {
			cells = max(cells, text.Width(functionOf(f)+placeOf(f))+4)
		}
	}
	if s.end.Count(tracer.Defer)+s.end.Count(tracer.Recover) > 0 {
		cells += noteWidth / 2
	}
	height := down(5, rows+min(s.end.Count(tracer.Parked), 1), listRows+2)
	height.most = max(height.most, rows*(1+min(s.end.Count(tracer.Parked), mostParkedStacks))+boxHeight)
	return want{width: across(30, clamp(cells, 30, 52)), height: height, weight: 2}
}

func functionOf(f tracer.Frame) string { return timeline.Excerpt(f.Func, 40) }

func placeOf(f tracer.Frame) string {
	switch {
	case f.Line <= 0 || timeline.Unwinds(f):
		return ""
	case f.File == "":
		return fmt.Sprint("line ", f.Line)
	}
	return fmt.Sprintf("%s:%d", timeline.Excerpt(path.Base(f.File), 24), f.Line)
}

// placeIn returns the place of frame i. While a call runs its defer, the runtime still gives
// the line that panicked, but the row is about the defer or the recover, so it has that line.
func placeIn(stack timeline.Stack, i int) string {
	f := stack.Frames()[i]
	if i == stack.Reached && stack.Unwinding.Line > 0 {
		f.Line = stack.Unwinding.Line
	}
	return placeOf(f)
}

func (c scene) stack() body {
	b := body{title: "Stack", empty: c.noStack()}
	var lines []text.Line
	if own := c.Stack(); len(own.Frames()) > 0 {
		lines, b.note = c.frames(own), "outermost first"
		// The user's innermost frame matters more than the engine's below it.
		b.follow = len(lines) - 1
		if inner := slices.IndexFunc(own.Frames(), c.timeline.Owns); inner >= 0 {
			b.follow = min(b.follow, len(lines)-1-max(inner, own.Reached)+c.height-1)
		}
	}
	parked := c.ParkedStacks(mostParkedStacks)
	for _, stack := range parked {
		lines = append(lines, c.frames(stack)...)
	}
	if waiting := c.Parked(); waiting > 0 {
		b.detail = text.In(theme.Parked, timeline.Number(waiting)+" "+c.waiting())
	}
	return b.lines(lines)
}

func (c scene) noStack() string {
	switch stacks := c.end.Stacks(); {
	case stacks.Len() == 0 && c.timeline.Len() > 0:
		return "This trace has no stacks. Record it with run --stacks."
	case c.Index < 0:
		return "Nothing has run yet."
	case c.Index > stacks.At(stacks.Len()-1).Index && c.Event.Line > 0:
		return "This event has no stack. A long trace records stacks only for its first events."
	}
	return "No stack was recorded for this event."
}

// frames draws one stack under its owner's name.
func (c scene) frames(stack timeline.Stack) []text.Line {
	mark := signs[tracer.StepRun]
	if stack.Kind == tracer.Parked {
		mark = signs[tracer.Parked]
	}
	lines := []text.Line{mark.with(c.ownerOf(stack))}
	for i, f := range slices.Backward(stack.Frames()) {
		role, lead := theme.Dim, bare("  ")
		switch {
		case timeline.Unwinds(f):
			role = theme.Interrupt
		case c.timeline.Owns(f):
			role = theme.Strong
		}
		rail, note := c.unwound(stack, i)
		if rail.glyph != "" {
			lead = join(rail.with(""), bare(" "))
		} else if c.timeline.Owns(f) {
			lead = text.In(mark.role, "• ")
		}
		row, place := join(lead, text.In(role, functionOf(f))), placeIn(stack, i)
		if note != "" {
			row = join(row, bare(" "), text.In(rail.role, note))
		} else if f.State != "" {
			row = join(row, bare(" "), text.In(theme.Parked, timeline.Excerpt(f.State, 12)))
		}
		if room := c.width - text.Width(place); row.Width() < room {
			row = join(row.Fit(min(room, max(row.Width()+1, 36))), dim(place))
		}
		lines = append(lines, c.markRow(i == stack.Reached && stack.Unwinding.Index == c.Index, row))
	}
	return lines
}

func (c scene) ownerOf(stack timeline.Stack) string {
	var parts []string
	if stack.Goroutine != 0 && c.timeline.Knows("goroutine") {
		parts = append(parts, stack.Name())
	}
	if stack.Run >= 0 && c.hasSteps() {
		parts = append(parts, fmt.Sprint("run ", stack.Run))
	}
	state := "running"
	if stack.Kind == tracer.Parked && stack.Goroutine == 0 {
		state = "suspended"
	} else if stack.Kind == tracer.Parked && !c.timeline.Knows("park") {
		state = c.waiting()
	} else if stack.Kind == tracer.Parked {
		state = "parked: " + timeline.Excerpt(string(stack.State), 40)
	}
	return strings.Join(append(parts, state), ", ")
}

var passedThrough = sign{"↑", theme.Interrupt}

// unwound says what a panic or Goexit has done to frame i, if anything.
func (c scene) unwound(stack timeline.Stack, i int) (rail sign, note string) {
	e, from := stack.Unwinding, slices.IndexFunc(stack.Frames(), timeline.Unwinds)
	deferred, recovered := "runs its defer", "recover stops it"
	if c.timeline.JavaScript() {
		deferred, recovered = "runs its finally", "catch stops it"
	}
	switch {
	case i == from:
		return signs[tracer.Interrupt], ""
	case from >= 0 && from < i && i < stack.Reached:
		return passedThrough, ""
	case i != stack.Reached:
		return sign{}, ""
	case e.Kind == tracer.Defer:
		return signOf(e.Event), deferred
	case e.State == tracer.StatePanic:
		return sign{"■", theme.Warning}, recovered
	case e.State == tracer.StateGoexit:
		return passedThrough, "recover can't stop it"
	}
	return signOf(e.Event), "nothing to recover"
}

func (c scene) sayStack() []string {
	stacks := c.ParkedStacks(mostParkedStacks)
	if own := c.Stack(); len(own.Frames()) > 0 {
		stacks = slices.Insert(stacks, 0, own)
	}
	if len(stacks) == 0 {
		return []string{"Stack: " + c.noStack()}
	}
	var lines []string
	for _, stack := range stacks {
		lines = append(lines, fmt.Sprintf("Stack (%s), outermost first:", c.ownerOf(stack)))
		for i, f := range slices.Backward(stack.Frames()) {
			rail, note := c.unwound(stack, i)
			if note == "" && rail == passedThrough {
				note = "unwound"
			}
			words := []string{functionOf(f), placeIn(stack, i), timeline.Excerpt(f.State, 12), note}
			lines = append(lines, "  "+strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", "))
		}
	}
	return lines
}
