package tui

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/screen/present/cue"
	"reentry/tui/internal/testkit/harness"
)

func talk(t testing.TB, c *lessons.Course, agenda lessons.Agenda, width, height int) *sitting {
	s := newSitting(t, c, t.TempDir())
	env := s.app.stageEnv(s.env.Work)
	env.NoWatch = true
	s.show(width, height, present.New(env, present.Talk{Course: c, Agenda: agenda}, nil)).Settle()
	return s
}

func TestTheAgendasFitTheirTime(t *testing.T) {
	t.Parallel()
	for name, minutes := range map[string]int{"lightning": 10, "talk": 30, "workshop": 120, "build": 120} {
		agenda, planned := must(builtin().Agenda(name)), 0
		for _, item := range agenda.Items {
			planned += item.Minutes
		}
		for _, slide := range agenda.Slides {
			planned += slide.Minutes
		}
		if agenda.Minutes != minutes || planned < minutes*9/10 {
			t.Errorf("%s has %d minutes, and plans %d", name, agenda.Minutes, planned)
		}
	}
}

func TestAt60x18ThePageKeysGoThroughAndBack(t *testing.T) {
	t.Parallel()
	c := builtin()
	agenda, questions := must(c.Agenda("lightning")), 0
	agenda.Items = sweep.OneIn(3, agenda.Items)
	for _, item := range agenda.Items {
		for _, beat := range item.Beats {
			if item.Lesson.Beats[beat].Ask != nil {
				questions++
			}
		}
	}
	s := talk(t, c, agenda, 60, 18)
	opening, reveals := s.Screen(), 0
	for !strings.Contains(s.Screen(), "The end") {
		before := s.Screen()
		if s.Do("pgdown") == before {
			t.Fatalf("PageDown does nothing:\n%s", before)
		}
		s.lacks("Another run")
		if strings.Contains(before, "b ○") && !strings.Contains(before, "↓ more") {
			s.shows("The run says")
			reveals++
		}
	}
	if reveals != questions || reveals == 0 {
		t.Errorf("%d questions were revealed on the next press, want %d", reveals, questions)
	}
	for s.Screen() != opening {
		if before := s.Screen(); s.Do("pgup") == before {
			t.Fatalf("PageUp does nothing:\n%s", before)
		}
	}
}

func TestAPaneWithNoRoomGetsAPageOfItsOwn(t *testing.T) {
	t.Parallel()
	c := builtin()
	s := talk(t, c, present.Whole(c), 60, 14)
	s.Press("g")
	s.choose("Stopping with a panic")
	s.Do("pgdown", "pgdown", "pgdown")
	s.shows("The run says")
	s.lacks("─ Output")
	s.Do("pgdown")
	s.shows("─ Output")
	s.Do("pgup")
	s.shows("The run says")
}

func TestATalkLeavesForThePlaygroundAndChangesNothingOfTheTeachers(t *testing.T) {
	t.Parallel()
	c := sample()
	s := talk(t, c, present.Whole(c), 80, 24)
	beat := s.Do("pgdown", "pgdown", "pgdown", "2")
	s.shows("You were right")
	s.Do("p")
	s.shows("Playground")
	if after := s.Do("esc"); after != beat {
		t.Errorf("it left\n%s\nand came back to\n%s", beat, after)
	}
	s.Do("tab", "z")
	s.lacks("You were right")
	for _, own := range []string{"progress/*.json", "workspace"} {
		if stored := must(filepath.Glob(filepath.Join(s.app.Runner.Lab.Home, own))); len(stored) > 0 {
			t.Errorf("the teacher's home holds %v", stored)
		}
	}
}

func TestLightningOpensWithWhyAFunctionIsStoppedAndADetourReturnsThere(t *testing.T) {
	t.Parallel()
	c := builtin()
	s := talk(t, c, must(c.Agenda("lightning")), 80, 24)
	s.Do("pgdown", "pgdown")
	s.shows(c.Lessons[0].Title, "crash")
	s.until("pgdown", "How do you stop a function?")
	s.shows("driver", "interrupt")

	place := s.Screen()
	s.Press("g")
	s.choose("detour: all of iterator")
	s.shows("A detour", "Stopping with an iterator")
	if after := s.Do("pgdown", "esc"); after != place {
		t.Errorf("it came back to\n%s", after)
	}
}

func TestAnAsideUnderAnotherInterruptEndsWithItsBeat(t *testing.T) {
	t.Parallel()
	c := sample()
	s := talk(t, c, present.Whole(c), 80, 24)
	s.Do("pgdown", "pgdown")
	s.Press("i")
	s.choose("waits on a promise")
	s.shows("interrupt park")
	s.Do("pgdown")
	s.shows("interrupt panic", "b ○")
}

func TestAt60x18TheRoomSeesTheCodeBeforeItsQuestionAndEachStepsName(t *testing.T) {
	t.Parallel()
	c := builtin()
	s := talk(t, c, must(c.Agenda("workshop")), 60, 18)
	s.Do("pgdown", "pgdown")
	s.shows("func Workflow", "s.ship()")
	s.Press("g")
	s.choose("Why a step can run twice")
	s.until("pgdown", "The gap between")
	s.shows("reserve", "charge")
}

func TestTheNotesDoNotTurnAPageBehindThePlayground(t *testing.T) {
	t.Parallel()
	s, c := newSitting(t, sample(), t.TempDir()), sample()
	server, follower := must(cue.Serve(s.app.cueFolder())), must(cue.Follow(s.app.cueFolder()))
	t.Cleanup(server.Close)
	t.Cleanup(follower.Close)
	s.show(80, 24, present.New(s.env, present.Talk{Course: c, Agenda: present.Whole(c), First: c.Lessons[0]}, server))
	s.Press("p")

	var news cue.News
	for news.From == "" {
		news = must(follower.Next(t.Context()))
	}
	// The timer is set by the same request, so its news shows that the turn has been dealt with.
	follower.Ask(news.From, cue.Request{Turn: 1, Began: time.Unix(1, 0)})
	heard := make(chan cue.News, 1)
	go func() {
		for news.Cue.Began.IsZero() {
			news = must(follower.Next(t.Context()))
		}
		heard <- news
	}()
	if after := harness.Await(s.Driver, heard); after.Cue.Place != "catch: Caught" {
		t.Errorf("the talk went on to %s", after.Cue.Place)
	}
}

func TestTheArrowsTurnATitleAndTheSlidesSayWhatToDo(t *testing.T) {
	t.Parallel()
	c := sample()
	s := talk(t, c, present.Whole(c), 80, 24)
	opening := s.Screen()
	if s.Do("right", "left") != opening {
		t.Errorf("→ and ← led to\n%s", s.Screen())
	}
	s.Do("right", "right", "right")
	s.shows("The workflow is entered")
	s.Do("pgdown")
	s.shows("a-b enter the room's vote")
	for range 20 {
		s.Do("pgdown")
	}
	s.shows("The end", "go install")
}

func TestQAsksBeforeItEndsATalkFromAnyScreen(t *testing.T) {
	t.Parallel()
	c := sample()
	s := talk(t, c, present.Whole(c), 80, 24)
	for _, open := range []string{"pgdown", "g"} {
		for _, stay := range []string{"n", "esc", "enter", "pgdown"} {
			before := s.Screen()
			s.Do("q")
			s.shows("Quit the talk?")
			if s.Do(stay) != before || s.Quit() {
				t.Fatalf("%s did not stay:\n%s", stay, s.Screen())
			}
		}
		s.Do(open)
	}
	if s.Do("q"); s.Quit() {
		t.Fatal("q quit from a menu")
	}
	if s.Do("y"); !s.Quit() {
		t.Error("y did not quit")
	}
}

func TestATalkOffersThePlaceWhereItWas(t *testing.T) {
	t.Parallel()
	c, dir := sample(), t.TempDir()
	begin := func(first *lessons.Lesson) *sitting {
		s := newSitting(t, c, t.TempDir())
		talk := present.Talk{Course: c, Agenda: present.Whole(c), First: first, Bookmark: progress.OpenBookmark(dir, c, "")}
		s.show(80, 24, present.New(s.env, talk, nil).Screens()...).Settle()
		return s
	}
	place := begin(nil).Do("pgdown", "pgdown", "pgdown")
	begin(nil).Do("2") // to start over, and then leave, loses nothing
	s := begin(nil)
	s.shows("Resume it", "catch: beat 2/4")
	if s.Do("enter") != place {
		t.Errorf("it left\n%s\nand went on at\n%s", place, s.Screen())
	}
	s = begin(c.Lessons[1])
	s.lacks("Resume it")
	for range 20 {
		s.Do("pgdown")
	}
	begin(nil).lacks("Resume it")
}
