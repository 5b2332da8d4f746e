package export

import (
	"fmt"
	"html"

	"reentry/tui/internal/view/motion"
)

// wayTo returns what plays on the way to a beat: the events since the beat
// before or, in another run, since the start.
func (m *Material) wayTo(index int) motion.Script {
	b, from := m.beats[index], -1
	if index > 0 && m.beats[index-1].recording == b.recording {
		from = m.beats[index-1].event
	}
	return motion.Between(b.Timeline, b.panes, from, b.event, motion.BeatTime)
}

// move returns the label that web/motion.js sends across the panes. No move is no HTML.
func (m *markup) move(move *motion.Move) partID {
	if move == nil {
		return m.text("")
	}
	open := fmt.Sprintf(`<div class="move %s %s" data-travel="%g" aria-hidden="true"><b>`, move.Shape, move.Role.Classes(), motion.Travel)
	return m.join(m.text(open), m.text(html.EscapeString(move.Label)), m.text("</b></div>"))
}
