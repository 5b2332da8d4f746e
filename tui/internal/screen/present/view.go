package present

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	qrcode "github.com/skip2/go-qrcode"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// readable is the most cells that a line of prose should take.
const readable = 76

// View implements [screen.Screen].
func (p *Presenter) View(c screen.Canvas) string {
	body, footer := screen.Body(c), lesson.Footer(c, p.broken, p.hints())
	switch {
	case p.inviting:
		return screen.Page(c, "", p.invitation(body), screen.Footer(c, screen.Short(nextKey, "to the talk"), screen.Short(p.inviteKey(), "shows this again")))
	case !p.onBeat():
		return screen.Page(c, "", p.withBoard(p.card()).draw(body), footer)
	}
	return screen.Page(c, p.header(c), p.lesson.Stepper.View(body), footer)
}

func (p *Presenter) header(c screen.Canvas) string {
	status, count := p.lesson.Interrupt(c), fmt.Sprintf("%d/%d", p.talk.at+1, len(p.talk.slides))
	if p.lesson.Running() {
		status = c.Theme.Paint(theme.Running, "running…")
	}
	if p.detour != nil {
		count = "detour"
	}
	return screen.Header(c, text.Safe(p.open.lesson.Title), status, c.Theme.Paint(theme.Dim, count))
}

func (p *Presenter) hints() []key.Binding {
	next, vote := screen.Short(nextKey, "next"), key.Binding{}
	switch kind := p.deck().slide().kind; {
	case kind == closing:
		next = screen.Short(previousKey, "back")
	case kind == beatSlide && p.lesson.Page().Fit == walk.Live:
		next = screen.Short(nextKey, "back to the lesson")
	case p.practicing():
		vote = screen.Short(p.extendKey(), "time")
	case p.reopenKey().Enabled():
		vote = p.reopenKey()
	case kind == beatSlide && p.lesson.Page().Asking() && p.poll(p.lesson.Page()).ID != "":
		vote = screen.Short(lesson.AnswerKey(p.lesson.Page()), "enter the room's vote")
	}
	return []key.Binding{
		next, vote, p.returnKey(), screen.Short(p.inviteKey(), "join"), screen.Short(jumpKey, "lessons"), screen.When(p.lesson != nil, lesson.PlaygroundKey),
	}
}

var (
	nextKey     = screen.Bind("pgdn", "next (space, enter)", "pgdown", "space", "enter")
	previousKey = screen.Bind("pgup", "back (bksp)", "pgup", "backspace")
	jumpKey     = screen.Bind("g", "go to any lesson", "g")

	// On a beat the arrows step through its run.
	rightKey = screen.Bind("→", "next", "right")
	leftKey  = screen.Bind("←", "back", "left")
)

func (p *Presenter) inviteKey() key.Binding {
	if p.inviting {
		return screen.Bind("I", "back to the slide (esc)", "I", "esc")
	}
	return screen.When(p.Room != nil, screen.Bind("I", "invite the room to join", "I"))
}

// returnKey leaves a detour, unless there is a zoom for it to leave first.
func (p *Presenter) returnKey() key.Binding {
	zoomed := p.onBeat() && p.lesson.Stepper.Zoomed()
	return screen.When(p.detour != nil && !zoomed, screen.Bind("esc", "back to the talk", "esc"))
}

// Keys implements [screen.Screen].
func (p *Presenter) Keys(c screen.Canvas, press tea.KeyPressMsg) []screen.KeyGroup {
	forward, back := func() tea.Cmd { return p.turn(1) }, func() tea.Cmd { return p.turn(-1) }
	invite := screen.On(p.inviteKey(), func() { p.inviting = !p.inviting })
	if p.inviting {
		return []screen.KeyGroup{screen.Group("Talk",
			screen.On(screen.Bind("pgdn", "to the slide", slices.Concat(nextKey.Keys(), previousKey.Keys(), rightKey.Keys(), leftKey.Keys())...), forward), invite)}
	}
	answers := p.onBeat() && key.Matches(press, lesson.AnswerKey(p.lesson.Page()))
	onCard := !p.onBeat() && p.lesson != nil
	groups := []screen.KeyGroup{screen.Group("Talk",
		screen.On(nextKey, forward),
		screen.On(previousKey, back),
		screen.On(screen.When(!answers, jumpKey), p.jumpMenu),
		screen.On(p.returnKey(), p.jumper(nil, p.talk.at)),
		invite,
		screen.On(p.reopenKey(), p.reopen),
		screen.On(p.extendKey(), func() { p.Room.Extend(time.Duration(stepper.Direction(press)) * time.Minute) }),
		screen.On(screen.When(p.broken != nil, lesson.WhyKey), func() screen.Screen { return screen.Notice("Not reloaded", p.broken.Error()) }),
		screen.On(screen.When(!p.onBeat(), rightKey), forward),
		screen.On(screen.When(!p.onBeat(), leftKey), back),
		screen.On(screen.When(onCard, lesson.PlaygroundKey), p.lesson.Playground),
		screen.On(screen.When(onCard, lesson.ExerciseKey), p.lesson.Exercises))}
	if p.onBeat() {
		groups = append(groups, p.lesson.Keys(c, press)...)
		groups[1].Bindings = groups[1].Bindings[2:] // the talk has its own keys to turn the page
	}
	return groups
}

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
func (p *Presenter) invitation(c screen.Canvas) []string {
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
	return append(make([]string, max(c.Height-len(lines), 0)/2), lines...)
}

// A card is a slide with only text.
type card struct {
	label, title string
	parts        []string // Markdown, in order of importance
}

func (p *Presenter) card() card {
	s := p.deck().slide()
	switch s.kind {
	case opening:
		contents := ""
		for _, item := range p.Agenda.Items {
			contents += "1. " + literal(item.Lesson.Title) + "\n"
		}
		return card{"reentry", p.Agenda.Title, []string{p.Course.About, contents}}
	case closing:
		return card{"The end", p.Agenda.Title, []string{
			"**To install it**" + lineBreak + export.Install(p.Course),
			"Then take every lesson at your own pace:" + p.command("", p.Course.Pack != ""),
		}}
	case textSlide:
		return card{p.Agenda.Title, s.title, []string{s.prose}}
	case practice:
		var parts []string
		for _, e := range s.section.lesson.Exercises {
			parts = append(parts, "**"+literal(e.Title)+"**"+p.command(p.Course.Play(e)))
		}
		return card{s.section.lesson.Title, "Your turn", append(parts, s.section.lesson.Exercises[0].Task)}
	}
	label := "A detour"
	if p.detour == nil {
		label = fmt.Sprintf("%d of %d", s.section.number, len(p.Agenda.Items))
	}
	return card{label, cmp.Or(s.title, s.section.lesson.ID), []string{literal(s.prose)}}
}

const lineBreak = "  \n" // in Markdown

func literal(s string) string { return export.Literal(text.Safe(s)) }

// command returns a line with what the audience should type, in the folder that has their copy of the pack.
func (p *Presenter) command(arguments string, needsPack bool) string {
	if needsPack && p.Course.Dir != "" {
		arguments += " --pack " + filepath.Base(p.Course.Dir)
	}
	return fmt.Sprintf("%s$ `` reentry %s ``", lineBreak, text.Safe(strings.TrimSpace(arguments)))
}

// OverfullSlides reports each text slide that would be cut off on the screen for which lessons are written.
func OverfullSlides(c *lessons.Course) (problems lessons.Problems) {
	body := screen.Body(screen.Canvas{Width: 80, Height: 24})
	for _, a := range c.Agendas {
		for _, s := range a.Slides {
			p := lessons.Problem{Position: s.Position, Text: "this slide does not fit on a screen of 80x24: shorten it, or split it in two"}
			if len(card{a.Title, s.Title, []string{s.Text}}.draw(body)) > body.Height && !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// draw puts the card in the middle of the canvas, and leaves out the parts that don't fit.
func (k card) draw(c screen.Canvas) []string {
	t, width := c.Theme, max(min(c.Width-6, readable), min(c.Width, 10))
	lines := []string{t.Paint(theme.Accent, text.Truncate(text.Safe(k.label), width)), ""}
	lines = append(lines, screen.Repaint(t, theme.Title, screen.Prose(k.title, width))...)
	lines = append(lines, t.Paint(theme.Accent, text.Repeat("━", text.Widest(lines[2:]))))
	for i, each := range k.parts {
		if part := markdown.Render(t, each, width); len(part) > 0 && (i == 0 || len(lines)+1+len(part) <= c.Height) {
			lines = slices.Concat(lines, []string{""}, part)
		}
	}
	above := make([]string, max(c.Height-len(lines), 0)*2/5)
	return append(above, text.Indent(text.Spaces((c.Width-text.Widest(lines))/2), lines)...)
}

// html returns the card for a phone, whose page has the title already.
func (k card) html() template.HTML {
	content := "<h2>" + html.EscapeString(text.Safe(k.label)) + "</h2>"
	for _, part := range k.parts {
		content += markdown.HTML(part)
	}
	return template.HTML(content)
}
