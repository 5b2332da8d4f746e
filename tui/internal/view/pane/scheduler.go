package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Goroutines lists those that entered the workflow or were seen waiting.
var Goroutines = define("goroutines", kind{
	draw: scene.goroutines, rank: 60,
	say: func(c scene) []string {
		return DescribeList(c.goroutines().title, c.Goroutines(), timeline.Goroutine.String)
	},
	hasContent: func(s *Set) bool { return !s.timeline.JavaScript() && s.end.Goroutines().Len() > 0 },
	want: func(s *Set) want {
		states := widest(s.end.Events(tracer.Parked), func(e timeline.Occurrence) string { return string(e.State) })
		return want{width: across(26, max(states, 8)+16), height: down(2, s.end.Goroutines().Len(), listRows), weight: 1}
	},
})

func (c scene) goroutines() body {
	list := c.Goroutines()
	b := body{title: "Goroutines", empty: "No goroutines yet.", rows: list.Len(), follow: list.Len() - 1, margin: 1}
	if c.timeline.JavaScript() {
		b.title, b.empty = "Suspended runs", "None. JavaScript has no goroutines."
	}
	if parked := c.Parked(); parked > 0 && c.Leak() >= 0 {
		b.detail = text.In(theme.Leaked, timeline.Number(parked)+" left")
	} else if parked > 0 {
		b.detail = text.In(theme.Parked, timeline.Number(parked)+" parked")
	}
	if i, changed := c.GoroutineOf(); changed {
		b.follow = i
	}
	names, runs := max(c.gutter()-1, 3), c.lanes.numbers
	b.row = func(i int) text.Line {
		g := list.At(i)
		mark, state := signs[tracer.StepRun], timeline.Excerpt(g.State, c.width)
		switch {
		case g.Leaked:
			mark = sign{"▲", theme.Leaked}
		case g.Parked:
			mark = signs[tracer.Parked]
		case g.Gone:
			mark = signs[tracer.Exited]
		}
		row := mark.with(text.Fit(g.Name(), max(names, len(g.Name()))) + " ")
		if g.Run >= 0 && c.width >= 28 && c.end.Promises() > 0 {
			row = join(row, dim(fmt.Sprintf("run %-*d ", runs, g.Run)))
		}
		line := either(g.Line > 0, fmt.Sprintf(" :%d", g.Line), "")
		row = join(row, text.In(mark.role, text.Truncate(state, max(c.width-row.Width()-len(line), 4))), dim(line))
		return c.markRow(g.Changed == c.Index, row)
	}
	return b
}

// GoroutineAt returns the goroutine on a row of that pane, counting from its top border.
func (s *Set) GoroutineAt(event, width, height int, view View, row int) (timeline.Goroutine, bool) {
	c := s.scene(event, width, height, view)
	b := c.body(Goroutines)
	top, room := b.window(c.height, view.Scroll)
	if row -= (height - c.height) / 2; row < 0 || row >= room || top+row >= b.rows {
		return timeline.Goroutine{}, false
	}
	return c.Goroutines().At(top + row), true
}

// Loop shows the queues of JavaScript's event loop.
var Loop = define("loop", kind{
	draw: scene.loop, rank: 80,
	say: func(c scene) []string {
		return []string{c.sayQueue("Microtasks", tracer.StateMicrotask), c.sayQueue("Timers", tracer.StateTimer)}
	},
	hasContent: func(s *Set) bool { return s.end.Count(tracer.TaskQueued) > 0 },
	want:       func(*Set) want { return want{width: across(26, 34), height: down(4, 6, 6), weight: 1} },
})

func (c scene) loop() body {
	b := body{title: "Event loop"}
	if !c.timeline.JavaScript() {
		b.empty = "Go has no event loop: the runtime schedules goroutines."
		return b
	}
	const heads = 3
	microtasks, _ := c.Waiting(tracer.StateMicrotask, 0)
	timers, _ := c.Waiting(tracer.StateTimer, 0)
	room := max(c.height-heads, 2)
	forTimers := min(timers, max(room/2, room-microtasks))

	lines := []text.Line{dim("Last run   none yet")}
	if ran := c.Events(tracer.TaskRun); ran.Len() > 0 {
		task := ran.At(ran.Len() - 1)
		lines[0] = c.markRow(task.Index == c.Index, join(dim("Last run   "), c.task(task)))
	}
	lines = append(lines, c.queue("Microtasks", tracer.StateMicrotask, room-forTimers)...)
	return b.lines(append(lines, c.queue("Timers", tracer.StateTimer, forTimers)...))
}

func (c scene) queue(title string, which tracer.State, room int) []text.Line {
	count, oldest := c.Waiting(which, room)
	waiting := either(count > 0, text.In(theme.Parked, timeline.Number(count)+" waiting"), dim("none"))
	dropped := c.Event.Kind == tracer.TaskDrop && c.Event.State == which
	lines := []text.Line{c.markRow(dropped, join(text.In(theme.Strong, fmt.Sprintf("%-11s", title)), waiting))}
	for _, task := range oldest {
		lines = append(lines, c.markRow(task.Index == c.Index, join(bare("  "), c.task(task))))
	}
	return lines
}

func (c scene) task(task timeline.Occurrence) text.Line {
	return join(signOf(task.Event).bullet(), bare(timeline.Excerpt(task.Text, c.width)))
}

func (c scene) sayQueue(title string, which tracer.State) string {
	count, oldest := c.Waiting(which, mostItems)
	if count == 0 {
		return title + ": none waiting."
	}
	tasks := make([]string, len(oldest))
	for i, task := range oldest {
		tasks[i] = timeline.Excerpt(task.Text, longestText)
	}
	return fmt.Sprintf("%s: %s waiting: %s.", title, timeline.Number(count), strings.Join(tasks, "; "))
}
