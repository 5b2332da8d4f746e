package tui

import (
	"path/filepath"
	"strings"
	"testing"

	"reentry/lessons"
	"reentry/tui/internal/present"
)

func talk(t testing.TB, c *lessons.Course, agenda lessons.Agenda, width, height int) *sitting {
	s := newSitting(t, c, t.TempDir())
	env := s.app.stageEnv(s.env.Work)
	env.NoWatch = true
	s.show(width, height, present.New(lessonEnv(env), present.Talk{Course: c, Agenda: agenda}, nil)).Settle()
	return s
}

func TestTheAgendasFitTheirTime(t *testing.T) {
	for name, minutes := range map[string]int{"lightning": 10, "talk": 30, "workshop": 120} {
		agenda, planned := must(builtin().Agenda(name)), 0
		for _, item := range agenda.Items {
			planned += item.Minutes
		}
		if agenda.Minutes != minutes || planned < minutes*9/10 {
			t.Errorf("%s has %d minutes, and plans %d", name, agenda.Minutes, planned)
		}
	}
}

func TestAt60x18ThePageKeysGoThroughAndBack(t *testing.T) {
	c := builtin()
	s := talk(t, c, must(c.Agenda("lightning")), 60, 18)
	opening, reveals := s.Screen(), 0
	for !strings.Contains(s.Screen(), "The end") {
		before := s.Screen()
		if s.Do("pgdown") == before {
			t.Fatalf("PageDown does nothing:\n%s", before)
		}
		s.lacks("Another run")
		if strings.Contains(before, "2 ○") && !strings.Contains(before, "↓ more") {
			s.shows("The run says")
			reveals++
		}
	}
	if reveals != 6 {
		t.Errorf("%d questions were revealed on the next press, want 6", reveals)
	}
	for s.Screen() != opening {
		if before := s.Screen(); s.Do("pgup") == before {
			t.Fatalf("PageUp does nothing:\n%s", before)
		}
	}
}

func TestAPaneWithNoRoomGetsAPageOfItsOwn(t *testing.T) {
	c := builtin()
	s := talk(t, c, present.Whole(c), 60, 18)
	s.Press("g")
	s.choose("Stop it with a panic")
	s.Do("pgdown", "pgdown")
	s.shows("The run says")
	s.lacks("─ Memo")
	s.Do("pgdown")
	s.shows("─ Memo")
	s.Do("pgdown")
	s.shows("Add a fallback")
}

func TestATalkLeavesForThePlaygroundAndChangesNothingOfTheTeachers(t *testing.T) {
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

func TestADetourReturnsToTheTalk(t *testing.T) {
	c := builtin()
	s := talk(t, c, must(c.Agenda("lightning")), 80, 24)
	place := s.Do("pgdown")
	s.Press("g")
	s.choose("detour: all of iterator")
	s.shows("A detour", "Stop asking")
	if after := s.Do("pgdown", "esc"); after != place {
		t.Errorf("it came back to\n%s", after)
	}
}
