package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	qrcode "github.com/skip2/go-qrcode"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// qrCode draws a code with its quiet border, two modules to a cell. It is black on
// white whatever the theme, and with no color it is right on a dark terminal.
func qrCode(t theme.Theme, code *qrcode.QRCode) []string {
	colored := t.Name() != theme.None.Name()
	lines := strings.Split(strings.TrimSuffix(code.ToSmallString(colored), "\n"), "\n")
	if !colored {
		return lines
	}
	const white, black = ansi.IndexedColor(231), ansi.IndexedColor(16) // which no color scheme changes
	paper, ink := ansi.NewStyle().ForegroundColor(black).BackgroundColor(white).String(), ansi.NewStyle().BackgroundColor(black).String()
	for i, line := range lines {
		// A background fills its cell, where a font's block can leave a gap between rows.
		lines[i] = paper + strings.ReplaceAll(line, "█", ink+" "+paper) + ansi.ResetStyle
	}
	return lines
}

// invitation returns the slide that tells the room how to join.
func (p *Presenter) invitation(c screen.Canvas) string {
	t, code := c.Theme, []string{""}
	if encoded, err := qrcode.New(p.Room.URL(), qrcode.Low); err == nil && !t.IsASCII() {
		code = qrCode(t, encoded)
	}
	address := text.Wrap(t.Paint(theme.Strong, text.Safe(p.Room.URL())), max(c.Width, 1))
	lines := []string{t.Paint(theme.Title, "Follow and vote on your phone") + t.Paint(theme.Accent, fmt.Sprintf("   %d joined", p.Room.Followers()))}
	if rows := len(lines) + len(code) + len(address); rows > c.Height || text.Widest(code) > c.Width { // part of a code is useless
		code = []string{"", t.Paint(theme.Dim, fmt.Sprintf("The QR code needs a terminal of %dx%d.", text.Widest(code), rows+2)), ""}
	}
	lines = slices.Concat(lines, code, address)
	for i, line := range lines {
		lines[i] = text.Spaces((c.Width-text.Width(line))/2) + line
	}
	return strings.Repeat("\n", max(c.Height-len(lines), 0)/2) + strings.Join(lines, "\n")
}
