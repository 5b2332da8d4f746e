package pane

import (
	"fmt"

	"reentry/tracer"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
)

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

	lines := []string{c.dim("Last run   none yet")}
	if ran := c.Events(tracer.TaskRun); ran.Len() > 0 {
		task := ran.At(ran.Len() - 1)
		lines[0] = c.markRow(task.Index == c.Index, c.dim("Last run   ")+c.task(task))
	}
	lines = append(lines, c.queue("Microtasks", timeline.Microtasks, room-forTimers)...)
	return b.lines(append(lines, c.queue("Timers", timeline.Timers, forTimers)...))
}

func (c scene) queue(title string, which timeline.Queue, room int) []string {
	count, oldest := c.Waiting(which, room)
	waiting := c.dim("none")
	if count > 0 {
		waiting = c.paint(theme.Parked, timeline.Number(count)+" waiting")
	}
	dropped := c.Event.Kind == tracer.TaskDrop && (c.Event.State == "timer") == (which == timeline.Timers)
	lines := []string{c.markRow(dropped, c.paint(theme.Strong, fmt.Sprintf("%-11s", title))+waiting)}
	for _, task := range oldest {
		lines = append(lines, c.markRow(task.Index == c.Index, "  "+c.task(task)))
	}
	return lines
}

func (c scene) task(task timeline.Occurrence) string {
	return c.signed(signOf(task.Event), "") + " " + timeline.Excerpt(task.Text, c.width)
}
