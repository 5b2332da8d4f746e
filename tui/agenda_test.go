package tui

import (
	"os"
	"path/filepath"
	"testing"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/tui/internal/screen/present"
)

func resumable(t *testing.T, c *lessons.Course, dir string) *sitting {
	s, agenda := newSitting(t, c, t.TempDir()), must(c.Agenda("talk"))
	talk := present.Talk{Course: c.Including(agenda), Agenda: agenda, Bookmark: progress.OpenBookmark(dir, c, "talk")}
	s.show(80, 24, present.New(s.env, talk, nil).Screens()...).Settle()
	return s
}

func TestAPlaceSavedByTheFirstReleaseStillOpens(t *testing.T) {
	t.Parallel()
	for place, want := range map[string]string{
		`"lesson":"durable","beat":"beat durable crash #1","slide":3`:          "The process is killed here", // no longer in the talk
		`"lesson":"panic","beat":"beat panic print text~default #1","slide":3`: "Stopping with a panic",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "course+talk.json"), []byte(`{"format":"reentry-talk","version":1,`+place+"}"), 0o644); err != nil {
			t.Fatal(err)
		}
		s := resumable(t, builtin(), dir)
		s.shows("Resume it")
		s.Do("enter")
		s.shows(want)
	}
}

func TestATalkMixesTextSlidesWithBuiltInLessons(t *testing.T) {
	t.Parallel()
	pack, dir := t.TempDir(), t.TempDir()
	manifest := "```pack\nversion: 1\nname: mine\ntitle: Mine\n```\n" +
		"```agenda\nname: talk\ntitle: My talk\nminutes: 5\nslide: hi\nshow: reentry/gc 1 exercises\nslide: hi\n```\n" +
		"```slide\nname: hi\ntitle: Hello\n```\nOur **own** words.\n```notes\nSmile.\n```\n"
	if err := os.WriteFile(filepath.Join(pack, "pack.md"), []byte(manifest), 0o644); err != nil {
		t.Fatal(err)
	}
	c := must(lessons.Load(pack, ""))
	c.Link = "https://example.org/get_it"
	s := resumable(t, c, dir)
	s.Do("pgdown")
	s.shows("Hello", "Our own words.")
	s.lacks("Smile")
	s.until("pgdown", "The run says")
	s.until("pgdown", "reentry play gc/leak")
	s.lacks("--pack")
	s.Do("pgdown")

	s = resumable(t, c, dir)
	s.Do("enter")
	s.shows("Our own words.")
	s.Do("pgdown")
	s.shows("The end", c.Link)
	s.lacks("go install")
}
