package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/timeline"
)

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
