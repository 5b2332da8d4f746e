package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// View implements [screen.Screen].
func (n *Notes) View(c screen.Canvas) string {
	body := screen.Body(c)
	lines := n.lines(body)
	hidden := max(len(lines)-body.Height, 0)
	top := min(n.scroll, hidden)
	return screen.Page(c,
		screen.Header(c, text.Safe(cmp.Or(n.news.Cue.Place, "Speaker notes")), n.pace(c.Theme), n.timer(c.Theme)),
		strings.Join(lines[top:], "\n"),
		screen.Footer(c, screen.When(top < hidden, screen.Short(scrollKey, "more")), screen.Short(nextKey, "next"), screen.Short(previousKey, "back"), timerKey))
}

func (n *Notes) lines(c screen.Canvas) []string {
	t, width, now := c.Theme, max(min(c.Width-2, readable), 1), n.news.Cue
	var lines []string
	section := func(title string, content []string) {
		if len(content) > 0 {
			rule := t.Paint(theme.Border, " "+text.Repeat("─", width-text.Width(title)-1))
			lines = slices.Concat(lines, []string{"", t.Paint(theme.Accent, title) + rule}, content)
		}
	}
	if status := n.status(); status != "" {
		lines = append([]string{""}, screen.Repaint(t, theme.Warning, screen.Prose(status, width))...)
	}
	notes := markdown.Render(t, now.Notes, width)
	if now.Answer != "" {
		notes = append(markdown.Render(t, "**Answer:** "+now.Answer, width), notes...)
	}
	if now.Board != "" {
		section("The room", screen.Prose(now.Board, width))
	}
	section("Votes", markdown.Render(t, now.Tally, width))
	section("Notes", notes)
	section("Next", markdown.Render(t, now.Next, width))
	section("On the screen", screen.Repaint(t, theme.Dim, markdown.Render(t, now.Prose, width)))
	return text.Indent(" ", lines)
}

func (n *Notes) status() string {
	switch {
	case n.err != nil:
		return "⚠ The notes have stopped following: " + n.err.Error()
	case n.news.Presenters > 1:
		return fmt.Sprintf("⚠ %d presenters are running. This is the one that moved last.", n.news.Presenters)
	case n.news.Presenters == 1:
		return ""
	case n.news.Cue.Place != "":
		return "Waiting for the presenter, which closed here. Start it again, and the notes will follow."
	}
	return "Waiting for a presenter. Run reentry present in another terminal."
}

func (n *Notes) timer(t theme.Theme) string {
	elapsed, length := n.elapsed(), n.news.Cue.Length
	switch {
	case length == 0:
		return t.Paint(theme.Strong, clock(elapsed))
	case elapsed > length:
		return t.Paint(theme.Bad, clock(elapsed)+" over "+clock(length))
	}
	return t.Paint(theme.Strong, clock(elapsed)) + t.Paint(theme.Dim, " of "+clock(length))
}

// pace compares the timer with the agenda's plan for this lesson.
func (n *Notes) pace(t theme.Theme) string {
	due := n.news.Cue.Due
	switch late := n.elapsed().Truncate(time.Second) - due; {
	case due == 0:
		return ""
	case late > 0:
		return t.Paint(theme.Warning, clock(late)+" behind")
	default:
		return t.Paint(theme.Dim, clock(-late)+" left here")
	}
}

func clock(d time.Duration) string {
	seconds := int(d / time.Second)
	if d >= time.Hour {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
