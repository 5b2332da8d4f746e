package plain

import (
	"fmt"
	"strconv"

	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

const switchesLines = "switch to the run with lines and variables, or back"

// A place is an event of a run, which the learner can step from and look into.
type place struct {
	run   *timeline.Timeline // nil until there is one
	event int
}

// inside returns the commands that step from a place and describe it.
func (c *console) inside(at *place) []command {
	describe := func(name pane.Name) func(string) {
		return func(string) {
			if c.hasRun(at.run) {
				c.paragraph(pane.New(at.run).Describe(name, at.event)...)
			}
		}
	}
	return []command{
		{"next", "COUNT", "go forward one event, or that many", func(count string) { c.step(at, count, 1) }},
		{"undo", "COUNT", "go back one event, or that many", func(count string) { c.step(at, count, -1) }},
		{"frames", "", "read the stack at this event", describe(pane.Stack)},
		{"engine", "", "read the lines of the engine that made this event", describe(pane.Engine)},
	}
}

func (c *console) hasRun(t *timeline.Timeline) bool {
	if t == nil {
		c.say("Nothing has been run.")
	}
	return t != nil
}

func (c *console) step(at *place, typed string, by int) {
	count, err := strconv.Atoi(typed)
	if typed == "" {
		count = 1
	} else if err != nil || count < 1 {
		c.say("Type the command alone, or with a number of events.")
		return
	}
	if c.hasRun(at.run) {
		at.event = at.run.At(max(at.event+by*min(count, at.run.Len()), 0)).Index
		c.readEvent(*at)
	}
}

func (c *console) readEvent(at place) {
	c.paragraph(eventOf(at.run, at.event))
	panes := pane.New(at.run)
	c.lines(panes.Describe(pane.Code, at.event)...)
	if at.run.HasLines() {
		c.lines(panes.Describe(pane.Vars, at.event)...)
	}
}

func eventOf(t *timeline.Timeline, event int) string {
	return fmt.Sprintf("Event %s of %s: %s", timeline.Number(event+1), timeline.Number(t.Len()), t.At(event).Sentence())
}

// switchTo moves a place to the run with lines, or back to the one without.
func (c *console) switchTo(at *place, run *timeline.Timeline) {
	event := 0
	if at.run != nil {
		event = max(run.Counterpart(at.run.At(at.event)), 0)
	}
	if *at = (place{run, event}); run.HasLines() {
		c.sayf("%s Type n and u to step through it, and v to go back.", pane.SeparateExecution)
	}
	c.readEvent(*at)
}
