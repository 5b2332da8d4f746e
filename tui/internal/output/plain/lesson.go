package plain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/glossary"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// A lessonPrompt presents one lesson.
type lessonPrompt struct {
	*session
	walk *walk.Walk
	runs *walk.Runs

	at     place
	listed string // the source that was last read out
	over   bool   // the last beat has been passed
	left   bool   // for the list of lessons
}

// study goes through a lesson.
func (s *session) study(ctx context.Context, l *lessons.Lesson) {
	r := &lessonPrompt{session: s, walk: walk.New(l), runs: walk.NewRuns(s.desk.Runner)}
	defer r.runs.Close() //nolint:errcheck // at worst a temporary folder stays
	s.sayf("Lesson %d of %d: %s", s.number(l), len(s.course.Lessons), strings.TrimSpace(l.Title+"\n"+l.Summary))
	r.visit(ctx, walk.Start(s.progress, l))
	for s.next = nil; s.staying() && !r.left; {
		s.choose(ctx, r.menu(ctx))
	}
}

func (r *lessonPrompt) menu(ctx context.Context) menu {
	m := menu{
		prompt: "Enter to continue",
		enter:  command{does: "continue", do: func(string) { r.forward(ctx) }},
		commands: []command{
			{"back", "", "go back a beat", func(string) { r.back(ctx) }},
			{"repeat", "", "read this beat again", func(string) { r.visit(ctx, r.walk.Index()) }},
			{"go", "NUMBER", "go to a beat", func(beat string) { r.goTo(ctx, beat) }},
			{"code", "", "read the code", func(string) { r.readCode(r.walk.Page()) }},
			{"terms", "WORD", "explain a term, or those in this beat", r.explain},
			{"what", "", "read what happened in this run, from start to end", func(string) { r.narrate(r.walk.Page().Timeline) }},
			{"interrupt", "NAME", "run it under another interrupt", func(name string) { r.interrupt(ctx, name) }},
			{"matrix", "", "compare the interrupts, and the other language", func(string) { r.matrix(ctx) }},
			{"javascript", "", "run the lesson's JavaScript on goja and in Node", func(string) { r.bothRuntimes(ctx) }},
			{"act", "ACTION", "crash it, fail a step, move its clock or send it an event", func(action string) { r.act(ctx, action) }},
			{"playground", "", "change this code and run it", func(string) { r.work(ctx, playground.Copy(r.desk, r.walk.Visit(r.course, r.progress))) }},
			{"x", "NUMBER", "do an exercise", func(number string) { r.exercises(ctx, number) }},
			{"lessons", "", "go to the list of lessons", func(string) { r.left = true }},
		},
	}
	m.commands = append(append(m.commands, r.inside(&r.at)...), command{"variables", "", switchesLines, func(string) { r.switchLines(ctx) }})
	if page := r.walk.Page(); r.over {
		m.prompt = "Enter for the next lesson"
		if r.following() == nil {
			m.prompt = "Enter to finish"
		}
	} else if page.Asking() {
		m.prompt = fmt.Sprintf("Your prediction, a to %s, or Enter to skip", lessons.Letter(len(page.Question.Options)-1))
		m.options = len(page.Question.Options)
		m.other = func(typed string) bool { return r.predict(ctx, page.Question.Prediction, typed) }
	}
	return m
}

// explain reads the glossary's entries for some words, or else for the beat's text.
func (r *lessonPrompt) explain(words string) {
	found, _ := glossary.Split(cmp.Or(words, r.walk.Page().Prose))
	if len(found) == 0 {
		r.say("The glossary has no entry for that.")
	}
	for _, entry := range found {
		r.sayf("%s: %s", entry.Name, entry.Meaning)
	}
}

func (r *lessonPrompt) following() *lessons.Lesson { return r.course.After(r.walk.Lesson()) }

func (r *lessonPrompt) visit(ctx context.Context, beat int) {
	r.walk.Go(beat)
	r.over = false
	r.progress.Visit(r.walk.Lesson(), r.walk.Index())
	r.save()
	page := r.walk.Run(ctx, r.runs.Timeline)
	r.at = place{page.Timeline, page.Event}
	r.readBeat(page)
}

func (r *lessonPrompt) switchLines(ctx context.Context) {
	r.walk.SwitchLines()
	if page := r.walk.Run(ctx, r.runs.Timeline); page.Timeline == nil {
		r.walk.SwitchLines()
		r.say(page.WhyNotRun())
	} else {
		r.switchTo(&r.at, page.Timeline)
	}
}

func (r *lessonPrompt) forward(ctx context.Context) {
	switch {
	case r.over && r.following() == nil:
		r.say("That was the last lesson.")
		r.end(errQuit)
	case r.over:
		r.next = r.following()
	case r.walk.Index() == len(r.walk.Lesson().Beats)-1:
		r.finish()
	default:
		r.visit(ctx, r.walk.Index()+1)
	}
}

func (r *lessonPrompt) back(ctx context.Context) {
	if r.over {
		r.visit(ctx, r.walk.Index())
	} else {
		r.visit(ctx, max(r.walk.Index()-1, 0))
	}
}

func (r *lessonPrompt) goTo(ctx context.Context, typed string) {
	beats := len(r.walk.Lesson().Beats)
	if beat, ok := numbered(typed, beats); ok {
		r.visit(ctx, beat)
	} else {
		r.sayf("Type go and a number from 1 to %d.", beats)
	}
}

func (r *lessonPrompt) predict(ctx context.Context, p *lessons.Prediction, typed string) bool {
	option, ok := lessons.OptionNamed(strings.ToLower(typed), len(p.Options))
	if ok {
		r.walk.Guess(p, option)
		r.progress.Predict(p, option)
		r.forward(ctx)
	}
	return ok
}

func (r *lessonPrompt) finish() {
	r.over = true
	if right, marked := r.walk.Score(); marked > 0 {
		r.sayf("End of the lesson. You predicted %d of %d.", right, marked)
	} else {
		r.say("End of the lesson.")
	}
	if ending := walk.CoreEnding(r.course, r.walk.Lesson(), r.progress); ending != "" && r.following() != nil {
		r.sayf("%s. The other lessons are optional, and the first is \"%s\".", ending, r.following().Title)
	} else if ending != "" {
		r.sayf("%s.", ending)
	}
	r.listExercises()
}

func (r *lessonPrompt) listExercises() {
	all := r.walk.Lesson().Exercises
	for i, e := range all {
		call, passed := "x", ""
		if len(all) > 1 {
			call = fmt.Sprint("x ", i+1)
		}
		if r.progress.Passed(e) {
			passed = ", which you have passed"
		}
		r.sayf("Type %s for the exercise \"%s\"%s.", call, e.Title, passed)
	}
}

func (r *lessonPrompt) exercises(ctx context.Context, typed string) {
	all := r.walk.Lesson().Exercises
	switch i, ok := numbered(typed, len(all)); {
	case len(all) == 0:
		r.say("This lesson has no exercise.")
	case len(all) == 1 || ok:
		r.work(ctx, playground.Exercise(r.desk, r.desk.Choose(ctx, all[max(min(i, len(all)-1), 0)])))
	default:
		r.listExercises()
	}
}

func (r *lessonPrompt) work(ctx context.Context, work *playground.Session) {
	prompt := &playPrompt{session: r.session}
	if prompt.run(ctx, work); r.staying() {
		r.sayf("Back in the lesson, at beat %d of %d.", r.walk.Index()+1, len(r.walk.Lesson().Beats))
	}
}

// readBeat reads out a beat. A question comes after what it is about, so that its
// options are next to the prompt.
func (r *lessonPrompt) readBeat(p walk.Page) {
	r.say(strings.TrimSuffix(fmt.Sprintf("Beat %d of %d: %s", r.walk.Index()+1, len(r.walk.Lesson().Beats), p.Title), ": "))
	if _, source := sourceOf(p); source != r.listed && slices.Contains(p.Panes, pane.Code) {
		r.readCode(p)
	}
	n := p.Narration()
	if n.Failure != "" {
		r.sayf("%s\nType r to try again.", n.Failure)
	}
	r.say(n.Caveat)
	if p.Asking() {
		r.scene(p)
	}
	var verdict, options []string
	for _, v := range n.Verdict {
		verdict = append(verdict, v.Lead+" "+oneLine(v.Option))
	}
	for i, option := range n.Options {
		options = append(options, fmt.Sprintf("%s. %s", lessons.Letter(i), oneLine(option)))
	}
	r.paragraph(verdict...)
	r.prose(n.Prose)
	r.paragraph(options...)
	if r.say(n.Outcome); !p.Asking() && n.Outcome == "" {
		r.scene(p)
	}
}

func oneLine(source string) string { return strings.Join(markdown.Plain(source, 0), " ") }

func sourceOf(p walk.Page) (file, source string) {
	if p.Timeline == nil {
		return p.Scenario.Program.File, p.Scenario.Program.Source
	}
	code := p.Timeline.At(p.Event).Code()
	return code.File, code.Source
}

func (r *lessonPrompt) readCode(p walk.Page) {
	file, source := sourceOf(p)
	r.code(file, source)
	r.listed = source
}

// scene says in words what the beat's panes would show.
func (r *lessonPrompt) scene(p walk.Page) {
	if p.Timeline == nil || p.Event < 0 || p.Event == 0 && p.Asking() {
		return
	}
	r.paragraph(eventOf(p.Timeline, p.Event))
	panes := pane.New(p.Timeline)
	for _, name := range p.Panes {
		r.lines(panes.DescribeView(name, p.Event, pane.View{Engine: p.Engine})...)
	}
}

// narrate reads out a whole trace.
func (c *Console) narrate(t *timeline.Timeline) {
	if !c.hasRun(t) {
		return
	}
	var story strings.Builder
	_ = t.Narrate(&story) // writing to a Builder never fails
	c.say(strings.TrimSpace(story.String()))
}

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
