package lessons

import (
	"strings"
	"testing"
)

func TestABuiltInLessonDoesNotClashWithThePacksOwn(t *testing.T) {
	c := mustLoad(t, fault{agendaFile, "5m", "5m\nshow: Reentry/Order 1 2m\nshow: reentry/gc short exercises", ""}.apply(t))
	a := c.Agendas[0]
	if len(c.Lessons) != 1 {
		t.Errorf("the pack has %d lessons, want only its own", len(c.Lessons))
	}
	talk, questions := c.Including(a), map[string]bool{}
	for _, l := range talk.Lessons {
		if found, _ := talk.Lesson(l.ID); found != l {
			t.Errorf("two lessons are named %s", l.ID)
		}
		if s, _ := talk.Scenario(l.Scenarios[0].Name); s.Program.Source != l.Scenarios[0].Program.Source {
			t.Errorf("two scenarios are named %s", s.Name)
		}
		for _, b := range l.Beats {
			if b.Ask == nil {
				continue
			}
			if questions[b.Ask.ID] {
				t.Errorf("two questions are named %s", b.Ask.ID)
			}
			questions[b.Ask.ID] = true
		}
	}
	for id, want := range map[string]bool{"order/mend": true, "gc/leak": false} {
		e, err := talk.Exercise(id)
		if err != nil {
			t.Fatal(err)
		}
		if arguments, needsPack := talk.Play(e); arguments != "play "+id || needsPack != want {
			t.Errorf("%s opens with %q, and needsPack is %t", id, arguments, needsPack)
		}
	}
}

func TestABorrowedExerciseDoesNotStartFromAnUnrelatedAnswer(t *testing.T) {
	c := mustLoad(t, fault{agendaFile, "5m", "5m\nshow: reentry/harden", ""}.apply(t))
	for i, e := range c.Agendas[0].Items[1].Lesson.Exercises {
		if continues := e.In(JavaScript).Continues; continues != (i > 0) {
			t.Errorf("for %s, Continues is %t", e.ID, continues)
		}
	}
}

func TestProblemsWithSlidesAndBuiltInLessons(t *testing.T) {
	const slide = "```slide\nname: a\ntitle: A\n```\n"
	for _, f := range []fault{
		{agendaFile, "order 3-4", "reentry/panik", `short.md:6: unknown built-in lesson "panik": did you mean panic`},
		{agendaFile, "order 3-4", "reentry/order exercises", "short.md:6: reentry/order has no exercises"},
		{agendaFile, "5m", "5m\nslide: welcome", `short.md:6: unknown slide "welcome"`},
		{agendaFile, "About the agenda.", slide + slide, "there is already a slide named a"},
		{agendaFile, "About the agenda.", "```notes\nLost.\n```", "a notes block follows a slide"},
	} {
		_, err := load(f.apply(t), "", false)
		wantProblem(t, err, f.want)
	}
}

func TestASuggestionMovesToTheNotes(t *testing.T) {
	b := Beat{Prose: Prose{source: "An idea.\n\n**Try it**: add a step."}, Notes: Prose{source: "Pause."}}.ForAudience()
	if prose, notes := b.Prose.Fill(nil), b.Notes.Fill(nil); prose != "An idea." || !strings.HasSuffix(notes, "Pause.\n\n**Try it**: add a step.") {
		t.Errorf("the text is %q, and the notes are %q", prose, notes)
	}
}
