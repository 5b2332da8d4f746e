package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"reentry/assets"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

const (
	castWidth, castHeight = 100, 30
	castChrome            = 4 // the rows of the header, the sentence and the scrubber

	mostCastEvents = 200 // of a trace

	eventPause   = time.Second
	wordPause    = 300 * time.Millisecond
	lookingPause = 3 * time.Second
)

// A castWriter builds an asciicast.
type castWriter struct {
	out    bytes.Buffer
	clock  time.Duration
	screen [castHeight]string
}

func cast(m *Material) ([]byte, error) {
	var f castWriter
	f.writeHeader(m.title, assets.Dark)
	f.write(ansi.HideCursor + ansi.EraseEntireScreen)
	for i, b := range m.beats {
		play := func(script motion.Script) {
			began := f.clock
			for moment, moves := script.At(0); moves; moment, moves = script.At(f.clock - began) {
				frame, _ := m.frame(i, moment, 0)
				f.show(frame, motion.FrameTime)
			}
		}
		if !m.isLesson() {
			for _, event := range b.stops(mostCastEvents) {
				play(motion.Between(b.Timeline, b.panes, event-1, event, motion.EventTime))
				frame, _ := m.frame(i, motion.Still(event), 0)
				f.show(frame, eventPause)
			}
			f.clock += lookingPause
			continue
		}
		play(m.wayTo(i))
		reading := time.Duration(len(strings.Fields(b.prose))) * wordPause
		for page, pages := 0, 1; page < pages; page++ {
			var frame []string
			frame, pages = m.frame(i, motion.Still(b.event), page)
			f.show(frame, lookingPause+reading/time.Duration(pages))
		}
	}
	f.write(ansi.CursorPosition(1, castHeight) + ansi.ShowCursor)
	return f.out.Bytes(), nil
}

// show draws the rows of a frame that changed, and advances the clock.
func (f *castWriter) show(frame []string, pause time.Duration) {
	var changes strings.Builder
	for row, line := range frame {
		if line != f.screen[row] {
			f.screen[row] = line
			changes.WriteString(ansi.CursorPosition(1, row+1) + line)
		}
	}
	if changes.Len() > 0 {
		f.write(changes.String())
	}
	f.clock += pause
}

func (f *castWriter) write(output string) {
	quoted, _ := json.Marshal(output) // a string always encodes
	fmt.Fprintf(&f.out, "[%.3f, \"o\", %s]\n", f.clock.Seconds(), quoted)
}

// frame draws the screen for a moment of a beat, with one page of its
// narration, and returns how many pages that has.
func (m *Material) frame(index int, moment motion.Frame, page int) (lines []string, pages int) {
	look, b, event := theme.Dark, m.beats[index], moment.Event
	set, where, pages := b.set, b.position(event), 1
	var layout pane.Layout
	if m.isLesson() {
		layout = b.board.Arrange(b.panes, castWidth, castHeight-castChrome)
		where = fmt.Sprintf("beat %d/%d   %s", index+1, len(m.beats), where)
	} else {
		layout = set.Arrange(pane.Plan{Panes: b.panes}, castWidth, castHeight-castChrome)
	}
	panes := layout.Compose(func(slot pane.Slot) []text.Line {
		if slot.Name != pane.Narration {
			return set.Draw(slot.Name, event, slot.W, slot.H, b.view(event))
		}
		width, rows := pane.ProseWidth(slot.W), slot.H-1
		prose := markdown.Render(look, b.prose, width)
		pages = max((len(prose)+rows-1)/rows, 1)
		return pane.Heading(text.Box{Title: cmp.Or(b.title, "Lesson")}, text.Verbatim(prose[page*rows:]), slot.W, slot.H)
	})
	header := text.Spread(look.Paint(theme.Badge, " reentry ")+" "+look.Paint(theme.Title, m.title), look.Paint(theme.Dim, where), castWidth)
	status := append(set.Status(event, castWidth, 2), set.Scrubber(event, castWidth))
	if b.asks() { // the scrubber's marks would give the answer away
		status = slices.Repeat([]text.Line{text.Bare(text.Spaces(castWidth))}, len(status))
	}
	frame := slices.Concat(moment.Draw(panes), status)
	return append([]string{header}, text.Paint(look, frame)...), pages
}

// writeHeader gives a player the background that the colors were chosen for.
func (f *castWriter) writeHeader(title string, p assets.Palette) {
	var colors []string
	for _, color := range []assets.Color{p.Background, p.Red, p.Green, p.Yellow, p.Blue, p.Purple, p.Cyan, p.Text} {
		colors = append(colors, hex(color))
	}
	quoted, _ := json.Marshal(title) // a string always encodes
	fmt.Fprintf(&f.out, `{"version":2,"width":%d,"height":%d,"title":%s,"theme":{"bg":%q,"fg":%q,"palette":%q}}`+"\n",
		castWidth, castHeight, quoted, hex(p.Background), hex(p.Text), strings.Join(colors, ":"))
}

func hex(color assets.Color) string { return fmt.Sprintf("#%06x", uint32(color)) }

// position says where an event is, as the terminal's header does.
func (r *recording) position(event int) string {
	if r.Len() == 0 && r.Trace().Header.File == "" {
		return "" // a text slide has nothing to run
	}
	if r.Len() == 0 {
		return "not run"
	}
	position := fmt.Sprintf("event %s/%s", timeline.Number(event+1), timeline.Number(r.Len()))
	if r.Trace().Summary.Outcome == "" {
		return position + ", cut off"
	}
	return position
}
