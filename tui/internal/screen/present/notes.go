package present

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/present/cue"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// Notes is the screen that the speaker sees.
type Notes struct {
	work     *screen.Work
	follower *cue.Follower

	news   cue.News // with the last cue that there was, if its presenter has gone
	err    error
	scroll int

	ticking screen.Task
}

var (
	timerKey  = screen.Bind("r", "restart the timer", "r")
	scrollKey = screen.Bind("↑/↓", "scroll", "up", "down", "k", "j")
)

// NewNotes returns the screen, which follows the newest presenter.
func NewNotes(work *screen.Work, follower *cue.Follower) *Notes {
	return &Notes{work: work, follower: follower}
}

// Init implements [screen.Screen].
func (n *Notes) Init() tea.Cmd {
	return new(screen.Task).Start(n.work, func(ctx context.Context) tea.Msg {
		news, err := n.follower.Next(ctx)
		return func() tea.Cmd {
			if n.err = err; err != nil {
				return nil
			}
			n.receive(news)
			return tea.Batch(n.Init(), n.tick())
		}
	})
}

// Keys implements [screen.Screen].
func (n *Notes) Keys(screen.Canvas, tea.KeyPressMsg) []screen.KeyGroup {
	ask := func(r cue.Request) func() { return func() { n.follower.Ask(n.news.From, r) } }
	return []screen.KeyGroup{screen.Group("Notes",
		screen.On(nextKey, ask(cue.Request{Turn: 1})),
		screen.On(previousKey, ask(cue.Request{Turn: -1})),
		screen.On(timerKey, ask(cue.Request{Began: time.Now()})),
	), {Bindings: []key.Binding{scrollKey}}}
}

// Update implements [screen.Screen].
func (n *Notes) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	body := screen.Body(c)
	n.scroll = screen.Move(msg, n.scroll, len(n.lines(body))-body.Height+1, body.Height)
	return screen.Next{}
}

func (n *Notes) receive(news cue.News) {
	last := n.news
	switch {
	case news.From == "":
		news.Cue = last.Cue
	case last.From == "" && news.Cue.Talk == last.Cue.Talk && news.Cue.Began.IsZero() && last.Cue.Next != "":
		// The presenter was restarted during the talk, and only the notes know when that began.
		news.Cue.Began = last.Cue.Began
		n.follower.Ask(news.From, cue.Request{Began: last.Cue.Began})
	}
	if news.Cue.Place != last.Cue.Place {
		n.scroll = 0
	}
	n.news = news
}

// tick redraws the screen at the timer's next second.
func (n *Notes) tick() tea.Cmd {
	if n.news.Cue.Began.IsZero() {
		return nil
	}
	return n.ticking.After(n.work, time.Second-n.elapsed()%time.Second, n.tick)
}

func (n *Notes) elapsed() time.Duration {
	if n.news.Cue.Began.IsZero() {
		return 0
	}
	return max(time.Since(n.news.Cue.Began), 0)
}

// View implements [screen.Screen].
func (n *Notes) View(c screen.Canvas) string {
	body := screen.Body(c)
	lines := n.lines(body)
	hidden := max(len(lines)-body.Height, 0)
	top := min(n.scroll, hidden)
	return screen.Page(c,
		screen.Header(c, text.Safe(cmp.Or(n.news.Cue.Place, "Speaker notes")), n.pace(c.Theme), n.timer(c.Theme)),
		lines[top:],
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
	case n.news.From != "":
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

func (p *Presenter) listen() tea.Cmd {
	if p.notes == nil {
		return nil
	}
	return new(screen.Task).Start(p.env.Work, func(ctx context.Context) tea.Msg {
		request, _ := p.notes.Request(ctx) // it fails only when the program ends
		return func() tea.Cmd {
			p.began = cmp.Or(request.Began, p.began)
			if by := request.Turn; (by == 1 || by == -1) && !p.body.Covered {
				return tea.Batch(p.turn(by), p.listen())
			}
			return p.listen()
		}
	})
}

func (p *Presenter) cue() cue.Cue {
	s := p.deck().slide()
	c := cue.Cue{
		Talk: cmp.Or(p.Agenda.Name, p.Agenda.Title), Place: s.name, Prose: s.prose, Notes: s.notes, Next: p.upNext(), Board: p.boardForNotes(),
		Began: p.began, Length: time.Duration(p.Agenda.Minutes) * time.Minute, Due: s.due,
	}
	if p.onBeat() {
		page := p.lesson.Page()
		c.Prose, c.Notes = page.Prose, strings.TrimSpace(page.Caveat+"\n\n"+page.Notes)
		c.Answer, c.Tally = p.answer(), p.tallyForNotes(page)
	}
	return c
}

// answer returns the option that the question's execution confirms, once that has finished.
func (p *Presenter) answer() string {
	w := p.lesson.Walk
	if ask, t := w.Beat().Ask, w.TraceOf(w.Index()+1); ask != nil && t != nil {
		if option, ok := ask.Answer(t); ok {
			return fmt.Sprintf("option %s, %s", lessons.Letter(option), ask.Options[option].Text)
		}
	}
	return ""
}

// upNext returns Markdown that says what the next slide has.
func (p *Presenter) upNext() string {
	if p.inviting {
		return "The slide that is now behind the room's address."
	}
	d, frames := p.deck(), p.frames()
	switch more := p.frame+1 < len(frames); {
	case more && frames[p.frame+1] != "":
		return fmt.Sprintf("The same beat: its %s pane.", frames[p.frame+1])
	case more:
		return "The question."
	case p.onBeat() && !p.tallied && p.hasVotes():
		return "The tally."
	case !d.has(d.at+1) && p.detour != nil:
		return fmt.Sprintf("Back to the talk, at %s.", p.talk.slide().name)
	case !d.has(d.at + 1):
		return ""
	}
	s := d.slides[d.at+1]
	switch s.kind {
	case closing:
		return "The closing slide."
	case practice:
		return "The lesson's exercises."
	case beatSlide:
		beat := s.section.lesson.Beats[s.beat]
		s.title, s.prose = beat.Title, beat.Prose.Fill(p.lesson.Walk.TraceOf(s.beat))
		if beat.Ask != nil {
			s.title = "A question"
		} else if beat.Reveal != nil {
			s.title = "The answer"
		}
	}
	if s.title == "" {
		return s.prose
	}
	return fmt.Sprintf("**%s**\n\n%s", s.title, s.prose)
}
