package pane

import (
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Loop shows the queues of JavaScript's event loop.
var Loop = define("loop", kind{
	draw: scene.loop, rank: 80,
	say: func(c scene) []string {
		return []string{c.sayQueue("Microtasks", timeline.Microtasks), c.sayQueue("Timers", timeline.Timers)}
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
	microtasks, _ := c.Waiting(timeline.Microtasks, 0)
	timers, _ := c.Waiting(timeline.Timers, 0)
	room := max(c.height-heads, 2)
	forTimers := min(timers, max(room/2, room-microtasks))

	lines := []text.Line{dim("Last run   none yet")}
	if ran := c.Events(tracer.TaskRun); ran.Len() > 0 {
		task := ran.At(ran.Len() - 1)
		lines[0] = c.markRow(task.Index == c.Index, join(dim("Last run   "), c.task(task)))
	}
	lines = append(lines, c.queue("Microtasks", timeline.Microtasks, room-forTimers)...)
	return b.lines(append(lines, c.queue("Timers", timeline.Timers, forTimers)...))
}

func (c scene) queue(title string, which timeline.Queue, room int) []text.Line {
	count, oldest := c.Waiting(which, room)
	waiting := dim("none")
	if count > 0 {
		waiting = text.In(theme.Parked, timeline.Number(count)+" waiting")
	}
	dropped := c.Event.Kind == tracer.TaskDrop && (c.Event.State == tracer.StateTimer) == (which == timeline.Timers)
	lines := []text.Line{c.markRow(dropped, join(text.In(theme.Strong, fmt.Sprintf("%-11s", title)), waiting))}
	for _, task := range oldest {
		lines = append(lines, c.markRow(task.Index == c.Index, join(bare("  "), c.task(task))))
	}
	return lines
}

func (c scene) task(task timeline.Occurrence) text.Line {
	return join(signOf(task.Event).with(""), bare(" "+timeline.Excerpt(task.Text, c.width)))
}

func (c scene) sayQueue(title string, which timeline.Queue) string {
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
