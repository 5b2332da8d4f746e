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
	draw: scene.stack, say: scene.sayStack, rank: 85, extra: true,
	hasContent: func(s *Set) bool { return s.end.Stacks().Len() > 0 },
	want: func(s *Set) want {
		return want{width: across(30, 44), height: down(5, s.tallest(scene.stack, s.end.Stacks()), listRows+2), weight: 2}
	},
})

// mostParkedStacks is how many are drawn after the event's own.
const mostParkedStacks = 3

func functionOf(f tracer.Frame) string { return timeline.Excerpt(f.Func, 40) }

// placeOf returns the place of frame i. While a call runs its defer, the runtime still gives
// the line that panicked, but the row is about the defer or the recover, so it has that line.
func placeOf(stack timeline.Stack, i int) string {
	f := stack.Frames()[i]
	if i == stack.Reached && stack.Unwinding.Line > 0 {
		f.Line = stack.Unwinding.Line
	}
	switch {
	case f.Line <= 0 || timeline.Unwinds(f):
		return ""
	case f.File == "":
		return fmt.Sprint("line ", f.Line)
	}
	return fmt.Sprintf("%s:%d", timeline.Excerpt(path.Base(f.File), 24), f.Line)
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
	mark := signs[either(stack.Kind == tracer.Parked, tracer.Parked, tracer.StepRun)]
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
			lead = rail.bullet()
		} else if c.timeline.Owns(f) {
			lead = text.In(mark.role, "• ")
		}
		row, place := join(lead, text.In(role, functionOf(f))), placeOf(stack, i)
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
	switch {
	case i == from:
		return signs[tracer.Interrupt], ""
	case from >= 0 && from < i && i < stack.Reached:
		return passedThrough, ""
	case i != stack.Reached:
		return sign{}, ""
	case e.Kind == tracer.Defer:
		return signOf(e.Event), either(c.timeline.JavaScript(), "runs its finally", "runs its defer")
	case e.State == tracer.StatePanic:
		return sign{"■", theme.Warning}, either(c.timeline.JavaScript(), "catch stops it", "recover stops it")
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
			words := []string{functionOf(f), placeOf(stack, i), timeline.Excerpt(f.State, 12), note}
			lines = append(lines, "  "+strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", "))
		}
	}
	return lines
}

// Engine shows the engine's own source, at the line that made the event.
var Engine = define("engine", kind{
	draw: scene.engine, say: scene.sayEngine, rank: 95, extra: true,
	hasContent: func(s *Set) bool { return s.timeline.HasEngine() },
	want: func(s *Set) want {
		if !s.timeline.HasEngine() {
			return want{width: across(34, 50), height: down(4, 4, 4), weight: 1}
		}
		return want{width: span{40, 80, 110}, height: down(5, 40, 14), weight: 2.5}
	},
})

// engineFrame returns the frame to show, or a message that says why there is none.
func (c scene) engineFrame() (f tracer.Frame, why string) {
	frames := c.EngineFrames()
	switch {
	case len(frames) > 0:
		f = frames[clamp(c.view.Engine.Out, 0, len(frames)-1)]
		if c.timeline.EngineSource(f.File) == "" {
			why = fmt.Sprintf("This trace does not include the source of %s.", timeline.Excerpt(f.File, 60))
		}
		return f, why
	case c.timeline.JavaScript() && c.timeline.Trace().Header.Interrupt != "":
		return f, "The engine that runs this JavaScript is written in Go. To step through a driver that is written in JavaScript, open the replay lesson."
	case c.Index < 0 || c.end.Stacks().Len() == 0:
		return f, c.noStack()
	case c.timeline.Trace().Header.Interrupt == "":
		return f, "This is a plain program, so it does not use the engine."
	}
	return f, "No engine code was recorded for this event."
}

func (c scene) engine() body {
	f, why := c.engineFrame()
	if why != "" {
		return body{title: "Engine", empty: why}
	}
	l := c.listing("go", c.timeline.EngineSource(f.File))
	b := c.listed(l, f.Line, 0)
	b.title, b.detail = "Engine: "+timeline.Excerpt(f.File, c.width), dim(functionOf(f))
	b.follow, b.margin = l.starts[clamp(f.Line, 1, len(l.lines))]-1, c.height/3
	b.start = b.follow - c.height*2/3
	if top := c.view.Engine.Line; top > 0 {
		b.start, b.margin = l.starts[clamp(top, 1, len(l.lines))]-1, 0
	}
	if frames := len(c.EngineFrames()); frames > 1 {
		b.note = fmt.Sprintf("frame %d of %d", clamp(c.view.Engine.Out, 0, frames-1)+1, frames)
	}
	return b
}

func (c scene) sayEngine() []string {
	f, why := c.engineFrame()
	if why != "" {
		return []string{"Engine: " + why}
	}
	if top := c.view.Engine.Line; top > 0 {
		lines := []string{fmt.Sprintf("Engine, in %s of %s, down to the line that made this event:", functionOf(f), timeline.Excerpt(f.File, 60))}
		for i, line := range strings.Split(c.timeline.EngineSource(f.File), "\n") {
			if line = strings.TrimSpace(line); top <= i+1 && i+1 <= f.Line && line != "" {
				lines = append(lines, fmt.Sprintf("  %d %s", i+1, timeline.Excerpt(line, longestText)))
			}
		}
		return lines
	}
	lines := []string{"Engine, from the line that made this event outward:"}
	for _, f = range c.EngineFrames() {
		line := fmt.Sprintf("  %s, line %d, in %s", timeline.Excerpt(f.File, 60), f.Line, functionOf(f))
		if source := strings.Split(c.timeline.EngineSource(f.File), "\n"); 0 < f.Line && f.Line <= len(source) {
			line += ": " + timeline.Excerpt(strings.TrimSpace(source[f.Line-1]), longestText)
		}
		lines = append(lines, line)
	}
	return lines
}
