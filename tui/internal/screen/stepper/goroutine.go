package stepper

import (
	"strings"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// goroutineMsg is a choice from the menu of goroutines.
type goroutineMsg timeline.Goroutine

// chooseGoroutine offers the goroutines that are alive and were seen waiting,
// since only then does the runtime's dump have a stack for them.
func (s *Stepper) chooseGoroutine() screen.Next {
	const most = 2000
	var items []screen.Item
	goroutines := s.timeline.At(s.event).Goroutines()
	for i := 0; i < goroutines.Len() && len(items) < most; i++ {
		if g := goroutines.At(i); g.Stack != "" && !g.Gone {
			items = append(items, screen.Item{Label: g.String(), Answer: goroutineMsg(g)})
		}
	}
	if len(items) == 0 {
		s.remark = "No goroutine is parked at this event, so there is no stack to read."
		if s.timeline.JavaScript() {
			s.remark = "No suspended run has a stack to read at this event."
		}
		return screen.Next{}
	}
	return screen.Push(screen.NewMenu("Show the stack of", items))
}

func stackReader(g timeline.Goroutine) screen.Screen {
	if g.Stack == "" {
		return screen.Notice(g.String(), "This goroutine has not been seen waiting, so its stack was not recorded.")
	}
	return screen.NewReader(g.String(), func(t theme.Theme, width int) []string {
		var lines []string
		for i, line := range text.SafeLines(strings.TrimSpace(g.Stack)) {
			role := theme.Function
			if i == 0 {
				role = theme.Parked
			} else if strings.HasPrefix(line, " ") {
				role = theme.Dim
			}
			lines = append(lines, text.Wrap(t.Paint(role, line), width)...)
		}
		return lines
	})
}
