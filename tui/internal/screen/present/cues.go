package present

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/present/cue"
)

func (p *Presenter) listen() tea.Cmd {
	if p.notes == nil {
		return nil
	}
	return p.requests.Start(p.env.Work, p.notes.Request)
}

func (p *Presenter) handleRequest(c screen.Canvas, request screen.Result[cue.Request]) screen.Next {
	if request.Err != nil {
		return screen.Next{}
	}
	if began := request.Value.Began; !began.IsZero() {
		p.began = began
	}
	if by := request.Value.Turn; (by == 1 || by == -1) && !c.Covered {
		return screen.Do(p.turn(by), p.listen())
	}
	return screen.Do(p.listen())
}

// publish sends the talk's position to the phones and the notes.
func (p *Presenter) publish() {
	p.updatePhones()
	if p.notes != nil {
		p.notes.Publish(p.cue())
	}
}

func (p *Presenter) cue() cue.Cue {
	agenda, s := p.talk.agenda, p.deck().slide()
	c := cue.Cue{
		Talk: cmp.Or(agenda.Name, agenda.Title), Moved: p.moved, Place: s.place(), Next: p.upNext(), Board: p.boardForNotes(),
		Began: p.began, Length: time.Duration(agenda.Minutes) * time.Minute,
	}
	if s.section != nil {
		c.Due = s.section.due
	}
	switch s.kind {
	case opening:
		c.Notes = strings.TrimSpace(agenda.About + "\n\nThe timer starts when you leave this slide.")
	case textSlide:
		c.Prose, c.Notes, c.Due = s.text.Text, s.text.Notes, s.text.due
	case heading:
		c.Prose = s.section.lesson.Summary
	case practice:
		for _, e := range s.section.lesson.Exercises {
			c.Prose += fmt.Sprintf("**%s**\n\n%s\n\n", e.Title, e.Task)
			c.Notes += e.Explanation + "\n\n"
		}
		c.Notes += "Press x to do it with the audience."
	case beatSlide:
		page := p.lesson.Stage().Page()
		c.Prose, c.Notes = page.Prose, strings.TrimSpace(page.Caveat+"\n\n"+page.Notes)
		c.Answer, c.Tally = p.answer(), p.tallyForNotes(page)
	}
	return c
}

// answer returns the option that the question's execution confirms, once that has finished.
func (p *Presenter) answer() string {
	w := p.lesson.Stage().Walk
	ask := w.Beat().Ask
	if ask == nil {
		return ""
	}
	if t := w.TraceOf(w.Index() + 1); t != nil {
		if option, ok := ask.Answer(t); ok {
			return fmt.Sprintf("option %s, %s", lessons.Letter(option), ask.Options[option].Text)
		}
	}
	return ""
}

func (s slide) place() string {
	switch s.kind {
	case opening:
		return "Opening"
	case closing:
		return "The end"
	case textSlide:
		return s.text.Title
	case practice:
		return s.section.lesson.ID + ": exercises"
	case heading:
		return s.section.lesson.ID + ": " + s.section.lesson.Title
	}
	return fmt.Sprintf("%s: beat %d/%d", s.section.lesson.ID, s.beat+1, len(s.section.lesson.Beats))
}

// upNext returns Markdown that says what the next slide has.
func (p *Presenter) upNext() string {
	if p.inviting {
		return "The slide that is now behind the room's address."
	}
	d := p.deck()
	if frames := p.frames(); p.frame+1 < len(frames) {
		if zoom := frames[p.frame+1]; zoom != "" {
			return fmt.Sprintf("The same beat: its %s pane.", zoom)
		}
		return "The question."
	}
	if p.onBeat() && !p.tallied {
		if page := p.lesson.Stage().Page(); page.Asking() && p.tally(page).Total() > 0 {
			return "The tally."
		}
	}
	if !d.has(d.at + 1) {
		if p.detour != nil {
			return fmt.Sprintf("Back to the talk, at %s.", p.talk.slide().place())
		}
		return ""
	}
	switch s := d.slides[d.at+1]; s.kind {
	case heading:
		return fmt.Sprintf("**%s**\n\n%s", s.section.lesson.Title, s.section.lesson.Summary)
	case textSlide:
		return fmt.Sprintf("**%s**\n\n%s", s.text.Title, s.text.Text)
	case practice:
		return "The lesson's exercises."
	case beatSlide:
		beat := s.section.lesson.Beats[s.beat]
		return label(beat) + beat.Prose.Fill(p.lesson.Stage().Walk.TraceOf(s.beat))
	}
	return "The closing slide."
}

func label(b lessons.Beat) string {
	switch {
	case b.Ask != nil:
		return "**A question**\n\n"
	case b.Reveal != nil:
		return "**The answer**\n\n"
	case b.Title != "":
		return "**" + b.Title + "**\n\n"
	}
	return ""
}
