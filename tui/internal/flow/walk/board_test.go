package walk_test

import (
	"slices"
	"testing"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/pane"
)

func TestPanesKeepTheirPlaceAndSizeThroughEveryLesson(t *testing.T) {
	builtin, err := lessons.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range []lessons.Language{lessons.Go, lessons.JavaScript} {
		course, err := builtin.In(language)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range course.Lessons {
			for _, size := range [][2]int{{80, 20}, {120, 31}, {200, 55}} {
				checkBoard(t, l, size[0], size[1])
			}
		}
	}
}

func checkBoard(t *testing.T, l *lessons.Lesson, width, height int) {
	board, first := walk.Board(l), map[pane.Name]pane.Slot{}
	for i, beat := range l.Beats {
		layout := board.Arrange(beat.Panes, width, height)
		var shown []pane.Name
		for _, slot := range layout.Slots {
			if was, seen := first[slot.Name]; seen && was != slot {
				t.Errorf("%s, beat %d: %v moved to %v", l.ID, i+1, was, slot)
			}
			if top, _ := layout.Hit(slot.X, slot.Y); top != slot {
				t.Errorf("%s, beat %d: %v covers %v", l.ID, i+1, top, slot)
			}
			first[slot.Name], shown = slot, append(shown, slot.Name)
		}
		if !slices.Equal(shown[1:], beat.Panes) {
			t.Errorf("%s, beat %d at %dx%d shows %v, and asks for %v", l.ID, i+1, width, height, shown[1:], beat.Panes)
		}
	}
}

func TestLessonsCanAskForEveryPane(t *testing.T) {
	if !slices.Equal(pane.Names(), lessons.Panes) {
		t.Errorf("the view draws %v, but lessons know %v", pane.Names(), lessons.Panes)
	}
}
