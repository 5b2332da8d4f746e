package plain

import (
	"context"
	"slices"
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
	if noTwin == nil {
		r.summarize(ctx, twinLabel(s, twin), twin)
	}
}

func twinLabel(s, twin lessons.Scenario) string {
	if lab.Language(s.Program.File) == lab.Language(twin.Program.File) {
		return "Its twin, " + twin.Program.File
	}
	return "In the other language, " + twin.Program.File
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
	r.walk.Act(action.String(), !resumable)
	if page := r.walk.Run(ctx, r.runs.Timeline); page.Timeline == nil {
		r.say(page.WhyNotRun())
	} else {
		r.at = place{page.Timeline, page.Event}
		r.narrate(page.Timeline)
	}
	r.say("You have changed this run. Type a to act on it again, or r to return to the lesson's run.")
}
