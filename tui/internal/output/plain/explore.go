package plain

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

const notAWorkflow = "This is a plain program and not a workflow, so it has no steps and nothing interrupts it."

func (r *lessonPrompt) interrupt(ctx context.Context, name string) {
	names, current := walk.Interrupts(r.walk.Scenario())
	switch name = strings.ToLower(name); {
	case len(names) == 0:
		r.say(notAWorkflow)
	case slices.Contains(names, name):
		r.walk.Interrupt(name)
		r.visit(ctx, r.walk.Index())
	default:
		r.sayf("This runs under %s. Type i and one of: %s.", current, strings.Join(names, ", "))
	}
}

// matrix runs the scenario under each interrupt, and then its twin.
func (r *lessonPrompt) matrix(ctx context.Context) {
	s := r.walk.Scenario()
	s.Lines = false // watching variables would change what is compared
	names, _ := walk.Interrupts(s)
	twin, noTwin := r.course.Scenario(s.Twin)
	if len(names) == 0 && noTwin != nil {
		r.say(notAWorkflow)
	}
	for _, s.Interrupt = range names {
		r.summarize(ctx, "Under "+s.Interrupt, s)
	}
	if noTwin == nil && lab.Language(s.Program.File) == lab.Language(twin.Program.File) {
		r.summarize(ctx, "Its twin, "+twin.Program.File, twin)
	} else if noTwin == nil {
		r.summarize(ctx, "In the other language, "+twin.Program.File, twin)
	}
}

func (r *lessonPrompt) bothRuntimes(ctx context.Context) {
	onGoja, inNode, ok := r.walk.OnBothRuntimes()
	if !ok {
		r.say(walk.NoJavaScript)
		return
	}
	r.summarize(ctx, onGoja.Program.File+" on goja, with Go's collector", onGoja)
	r.summarize(ctx, "In Node, with V8's", inNode)
}

func (r *lessonPrompt) summarize(ctx context.Context, label string, s lessons.Scenario) {
	r.sayf("%s:", label)
	t, err := r.runs.Timeline(ctx, s)
	if err != nil {
		r.sayf("It could not be run: %v", err)
		return
	}
	r.lines(t.Outcome())
	panes := pane.New(t)
	r.lines(panes.Describe(pane.Output, t.Len()-1)...)
	if t.End().Problems().Len() > 0 {
		r.lines(panes.Describe(pane.Warnings, t.Len()-1)...)
	}
}

// act does something to the workflow. A finished workflow starts again,
// because nothing more could happen to it.
func (r *lessonPrompt) act(ctx context.Context, typed string) {
	if _, interrupt := walk.Interrupts(r.walk.Scenario()); interrupt == "" {
		r.say(notAWorkflow)
		return
	}
	shown := r.walk.Page().Timeline
	if typed == "" {
		r.sayf("Type a and one of: %s.", lab.ActionSyntax)
		if shown != nil {
			r.lines(pane.DescribeList("Its steps", shown.Keys(), timeline.Key.String)...)
		}
		return
	}
	action, err := lab.ParseAction(typed)
	if err != nil {
		r.say(err.Error())
		return
	}
	resumable := shown != nil && slices.Contains([]tracer.Outcome{tracer.Crashed, tracer.Waiting}, shown.Trace().Summary.Outcome)
	r.walk.Act(walk.Action{Text: action.String(), Restart: !resumable})
	if page := r.walk.Run(ctx, r.runs.Timeline); page.Timeline == nil {
		r.say(page.WhyNotRun())
	} else {
		r.at = place{page.Timeline, page.Event}
		r.narrate(page.Timeline)
	}
	r.say("You have changed this run. Type a to act on it again, or r to return to the lesson's run.")
}

const switchesLines = "switch to the run with lines and variables, or back"

// A place is an event of a run, which the learner can step from and look into.
type place struct {
	run   *timeline.Timeline // nil until there is one
	event int
}

// inside returns the commands that step from a place and describe it.
func (c *Console) inside(at *place) []command {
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

func (c *Console) hasRun(t *timeline.Timeline) bool {
	if t == nil {
		c.say("Nothing has been run.")
	}
	return t != nil
}

func (c *Console) step(at *place, typed string, by int) {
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

func (c *Console) readEvent(at place) {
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
func (c *Console) switchTo(at *place, run *timeline.Timeline) {
	event := 0
	if at.run != nil {
		event = max(run.Counterpart(at.run.At(at.event)), 0)
	}
	if *at = (place{run, event}); run.HasLines() {
		c.sayf("%s Type n and u to step through it, and v to go back.", pane.SeparateExecution)
	}
	c.readEvent(*at)
}
