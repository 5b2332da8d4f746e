package plain

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/glossary"
)

// A lessonPrompt presents one lesson.
type lessonPrompt struct {
	*session
	walk *walk.Walk
	runs *walk.Runs

	at     place
	listed string // the source that was last read out
	over   bool   // the last beat has been passed

	left bool
	next *lessons.Lesson // the lesson to open next; nil for the list
	end  error           // what ends the whole session
}

// study goes through a lesson, and returns the one to open next.
func (s *session) study(ctx context.Context, l *lessons.Lesson) (*lessons.Lesson, error) {
	r := &lessonPrompt{session: s, walk: walk.New(l), runs: walk.NewRuns(s.desk.Runner)}
	defer r.runs.Close() //nolint:errcheck // at worst a temporary folder stays
	s.sayf("Lesson %d of %d: %s", s.number(l), len(s.course.Lessons), strings.TrimSpace(l.Title+"\n"+l.Summary))
	r.visit(ctx, walk.Start(s.progress, l))
	for !r.left && r.end == nil {
		if err := s.choose(ctx, r.menu(ctx)); err != nil {
			return nil, err
		}
	}
	return r.next, r.end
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
		r.end = errQuit
	case r.over:
		r.left, r.next = true, r.following()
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
	if r.end = prompt.run(ctx, work); prompt.next != nil {
		r.left, r.next = true, prompt.next
	} else if r.end == nil {
		r.sayf("Back in the lesson, at beat %d of %d.", r.walk.Index()+1, len(r.walk.Lesson().Beats))
	}
}
