package present

import (
	"strings"
	"testing"

	"reentry/lessons"
)

func TestTheBuiltInTalksAreShortAndEndWithARecap(t *testing.T) {
	limits := map[string]struct{ slides, votes, exercises int }{
		"lightning": {20, 4, 0}, "talk": {34, 7, 0}, "workshop": {75, 16, 5}, "build": {60, 10, 2},
	}
	for _, language := range []lessons.Language{lessons.Go, lessons.JavaScript} {
		c, err := lessons.Load("", language)
		if err != nil || len(c.Agendas) != len(limits) {
			t.Fatalf("%d agendas: %v", len(c.Agendas), err)
		}
		if problems := OverfullSlides(c); len(problems) > 0 {
			t.Error(problems)
		}
		for _, a := range c.Agendas {
			slides, votes, exercises := newDeck(a).slides, 0, 0
			for _, s := range slides {
				switch s.kind {
				case practice:
					exercises++
				case beatSlide:
					beat := s.section.lesson.Beats[s.beat]
					if beat.Ask != nil {
						votes++
					}
					if prose := beat.Prose.Fill(nil); strings.Contains(prose, "Try it") {
						t.Errorf("%s projects %q", a.Name, prose)
					}
				}
			}
			if limit := limits[a.Name]; len(slides) > limit.slides || votes > limit.votes || exercises != limit.exercises {
				t.Errorf("%s has %d slides, %d votes and %d exercise slides; the limits are %v", a.Name, len(slides), votes, exercises, limit)
			}
			if first, last := slides[1].place.Lesson, slides[len(slides)-2].name; first != "order" || last != "Recap" {
				t.Errorf("%s goes from %q to %q", a.Name, first, last)
			}
		}
	}
}
