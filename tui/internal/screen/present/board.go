package present

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"

	"reentry/lessons"
	"reentry/tui/internal/output/browser"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
)

// exerciseTime is the countdown for each exercise. If the agenda times the lesson, its exercises get half of that instead.
const exerciseTime = 5 * time.Minute

// practicing reports whether the room is doing a slide's exercises.
func (p *Presenter) practicing() bool { return p.Room != nil && p.deck().slide().inBrowser() }

func (p *Presenter) extendKey() key.Binding {
	return screen.When(p.practicing(), screen.Bind("+/-", "a minute more or less", "+", "=", "-"))
}

// HasExercises reports whether the talk has an exercise that a browser can run.
func (t Talk) HasExercises() bool {
	return slices.ContainsFunc(newDeck(t.Agenda).slides, slide.inBrowser)
}

func (s slide) inBrowser() bool {
	return s.kind == practice && slices.ContainsFunc(s.section.lesson.Exercises, func(e *lessons.Exercise) bool { return browser.FileOf(e) != "" })
}

// practice returns the slide's exercises for the audience's browsers.
func (p *Presenter) practice() room.Practice {
	if !p.practicing() {
		return room.Practice{}
	}
	c, s := p.Course, p.deck().slide().section
	var exercises []room.Exercise
	for _, e := range s.lesson.Exercises {
		page := func() ([]byte, error) {
			files, err := browser.Pages(c, []*lessons.Exercise{e}) // alone, so that it links to no other
			if err != nil {
				return nil, err
			}
			return files[len(files)-1].Data, nil
		}
		if file := browser.FileOf(e); file != "" {
			exercises = append(exercises, room.Exercise{Title: e.Title, File: file, Page: page})
		}
	}
	allowed := exerciseTime * time.Duration(len(exercises))
	if p.detour == nil {
		allowed = cmp.Or(time.Duration(p.Agenda.Items[s.number-1].Minutes)*time.Minute/2, allowed)
	}
	return room.Practice{ID: s.lesson.ID, Exercises: exercises, Time: allowed}
}

// withBoard puts the countdown and the counts first on an exercise slide. Names are only for the notes.
func (p *Presenter) withBoard(k card) card {
	if !p.practicing() {
		return k
	}
	b := p.Room.Board()
	board := part{strong: countdown(b), plain: counts(b) + "\n"}
	switch err := p.Room.Unready(); {
	case err == nil:
		board.plain += "It is open in your browser: " + p.Room.URL()
	case errors.Is(err, room.ErrBuilding):
		board.plain += "The editor is being prepared, and will open in your browser."
	default:
		board.plain += "This room can't run exercises in a browser. The notes say why."
	}
	k.parts = slices.Insert(k.parts, 0, board)
	return k
}

func countdown(b room.Board) string {
	if b.Left == 0 {
		return "Time is up"
	}
	return clock(b.Left) + " left"
}

func counts(b room.Board) string {
	return fmt.Sprintf("%d working · %d done · %d asking for help", b.Working, b.Done, len(b.Asking))
}

// boardForNotes returns plain text. A missing engine is reported on every slide, so that the speaker knows in time.
func (p *Presenter) boardForNotes() string {
	var lines []string
	if p.practicing() {
		b := p.Room.Board()
		if lines = append(lines, countdown(b)+" · "+counts(b)); len(b.Asking) > 0 {
			lines = append(lines, "Asking for help: "+strings.Join(b.Asking, ", "))
		}
		if b.Failing > 0 {
			lines = append(lines, fmt.Sprintf("Most common failure (%d of %d): %s", b.Failing, b.Working, b.Failure))
		}
	}
	if p.Room != nil {
		if err := p.Room.Unready(); err != nil && !errors.Is(err, room.ErrBuilding) {
			lines = append(lines, "⚠ Exercises can't run in a browser: "+err.Error())
		}
	}
	return strings.Join(lines, "\n")
}
