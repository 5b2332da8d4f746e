package play

import (
	"fmt"
	"slices"
	"strings"

	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

var levelStyles = [...]struct {
	glyph string
	role  theme.Role
}{
	playground.Info: {"·", theme.Accent}, playground.Success: {"✓", theme.Good}, playground.Warning: {"▲", theme.Warning}, playground.Error: {"✗", theme.Bad},
}

func drawFinding(t theme.Theme, f playground.Finding, width int) []string {
	switch f.Next {
	case playground.RunAgain:
		f.Text += " Press r to go back to it."
	case playground.ChooseFunction:
		f.Label = "F chooses a function"
	}
	const longest = 2000 // a panic's message may be megabytes
	style, lead := levelStyles[f.Level], text.Safe(f.Lead())
	if lead != "" {
		lead = t.Paint(style.role, lead+":") + " "
	}
	body := strings.Join(text.SafeLines(strings.ToValidUTF8(f.Text[:min(len(f.Text), longest)], "")), "\n")
	return text.Hang(t.Paint(style.role, style.glyph)+" ", lead+body, width)
}

func (p *model) inform(message string) { p.notice = playground.Finding{Text: message} }

// complain reports any error, and stays on this screen.
func (p *model) complain(err error) screen.Next {
	if err != nil {
		p.notice = playground.Finding{Level: playground.Error, Text: err.Error()}
	}
	return stay()
}

// findings returns the whole report, the most important entry first.
func (p *model) findings() (all []playground.Finding) {
	if p.notice.Text != "" {
		all = append(all, p.notice)
	}
	if p.outside != nil {
		all = append(all, playground.Finding{Level: playground.Warning, Label: "Changed outside", Text: "the trace is of that version, and your edits are still here. ctrl+s lets you choose."})
	}
	if p.running() && (p.ticks > 1 || p.session.Shown.Timeline == nil) {
		all = append(all, playground.Finding{Text: p.status()})
	} else {
		all = append(all, p.session.Report(p.editor.Text())...)
	}
	if i := slices.IndexFunc(all, func(f playground.Finding) bool { return f.Next == playground.Continue }); i >= 0 && p.offersNext() {
		keys := "Space"
		if p.editing {
			keys = "Esc, then Space,"
		}
		all[i].Text += fmt.Sprintf(" Press %s for %s.", keys, p.exercise.Next())
	}
	if p.watchErr != nil && p.doc.exists {
		all = append(all, playground.Finding{Level: playground.Warning, Text: fmt.Sprintf("Saves from other editors are not detected (%v). Press r after you save.", p.watchErr)})
	}
	return all
}

// visit sends the cursor to the next finding that has a line, if there is one.
func (p *model) visit() bool {
	all := p.findings()
	for n := range all {
		if i := (p.visited + 1 + n) % len(all); all[i].Line > 0 {
			p.visited = i
			p.editor.GoTo(all[i].Line, all[i].Column)
			return true
		}
	}
	return false
}

// report returns the findings in at most rows lines. If they do not fit, it
// starts at the one last visited.
func (p *model) report(t theme.Theme, width, rows int) []string {
	var lines []string
	top := 0
	for i, f := range p.findings() {
		if i == p.visited {
			top = len(lines)
		}
		lines = append(lines, drawFinding(t, f, max(width-2, 1))...)
	}
	if len(lines) > rows && rows > 0 {
		lines = lines[min(top, len(lines)-rows):][:rows]
		more := "  " + t.Paint(theme.Key, "!") + t.Paint(theme.Dim, " more")
		if p.editing {
			more = "  " + t.Paint(theme.Key, "esc !") + t.Paint(theme.Dim, " more")
		}
		lines[rows-1] = text.Spread(lines[rows-1], more, width-2)
	}
	return text.Indent(" ", lines[:min(len(lines), max(rows, 0))])
}

func (p *model) fullReport() screen.Screen {
	return screen.NewReader("Report", func(t theme.Theme, width int) []string {
		var lines []string
		for _, f := range append(p.findings(), playground.Finding{Label: "File", Text: p.doc.path}) {
			lines = append(lines, drawFinding(t, f, min(width, 100))...)
		}
		return lines
	})
}
