package tui

import (
	"fmt"
	"strings"
	"testing"

	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/screen/present"
	"reentry/tui/internal/screen/present/cue"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/testkit/tracetest"
	"reentry/tui/internal/view/timeline"
)

// Left out are q, which would end the walk, and e, which opens an editor.
var anyKey = strings.Fields(`space space enter backspace pgup pgdown esc esc tab shift+tab up down left right home end
	1 2 3 a b c d f g i m n p r s t v w x z H S ! ? / [ ] + -`)

func TestRandomInputBreaksNoScreen(t *testing.T) {
	t.Parallel()
	c := sample()
	lesson := func(id string, keys ...string) func(*testing.T) *sitting {
		return func(t *testing.T) *sitting {
			s := learn(t, c, id)
			s.Do(keys...)
			return s
		}
	}
	for name, open := range map[string]func(*testing.T) *sitting{
		"map": lesson(""), "lesson": lesson("catch"), "wide characters": lesson("second"),
		"compare": lesson("catch", "c", "1"), "matrix": lesson("catch", "m"), "exercise": lesson("second", "x"),
		"presenter": func(t *testing.T) *sitting { return talk(t, c, present.Whole(c), 80, 24) },
		"viewer": func(t *testing.T) *sitting {
			return newSitting(t, c, t.TempDir()).show(80, 24, stepper.NewViewer(tracetest.Hostile, timeline.New(tracetest.Loop(t, 30))))
		},
		"notes": func(t *testing.T) *sitting {
			s := newSitting(t, c, t.TempDir())
			server, follower := must(cue.Serve(s.app.cueFolder())), must(cue.Follow(s.app.cueFolder()))
			t.Cleanup(server.Close)
			t.Cleanup(follower.Close)
			server.Publish(cue.Cue{Place: "here " + tracetest.Hostile, Notes: tracetest.Hostile, Next: tracetest.Hostile})
			s.show(80, 24, present.NewNotes(s.env.Work, follower)).WaitFor("here")
			return s
		},
	} {
		for seed := range sweep.Of[uint64](1, 3) {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				t.Parallel()
				open(t).Monkey(seed, sweep.Of(100, 250), anyKey)
			})
		}
	}
}
