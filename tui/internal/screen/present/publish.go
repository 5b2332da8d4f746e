package present

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/present/cue"
	"reentry/tui/internal/view/timeline"
)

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
		page := p.page()
		c.Prose, c.Notes = page.Prose, strings.TrimSpace(page.Caveat+"\n\n"+page.Notes)
		c.Answer, c.Tally = p.answer(), p.tallyForNotes(page)
	}
	return c
}

// answer returns the option that the question's execution confirms, once that has finished.
func (p *Presenter) answer() string {
	w := p.lesson.Stage().Walk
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
		s.title, s.prose = beat.Title, beat.Prose.Fill(p.lesson.Stage().Walk.TraceOf(s.beat))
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

// A phoneState is everything that decides what the phones show.
type phoneState struct {
	deck     *deck
	at       int
	timeline *timeline.Timeline
	prose    string
	fit      walk.Fit
	poll     string
}

// updatePhones sends the current slide to the phones.
func (p *Presenter) updatePhones() {
	if p.Room == nil {
		return
	}
	now, slide := phoneState{deck: p.deck(), at: p.deck().at}, room.Slide{}
	if p.onBeat() {
		page := p.page()
		if page.Changed && page.Question != nil && !page.Question.Revealed {
			return // another run of the question may show its answer, and the vote is open
		}
		poll := p.poll(page)
		now.timeline, now.prose, now.fit, now.poll = page.Timeline, page.Prose, page.Fit, poll.ID
		page.Notes = ""
		if page.Question != nil {
			q := *page.Question
			q.Guess, page.Question = walk.None, &q // the speaker's guess is not the audience's
		}
		slide = room.Slide{Title: p.open.lesson.Title, Poll: poll, HTML: func() template.HTML { return export.Beat(page) }}
	} else {
		card := p.card()
		slide = room.Slide{Title: card.title, HTML: card.html, Practice: p.practice()}
	}
	if now != p.sentToPhones {
		p.sentToPhones, slide.Lang = now, p.Course.Lang
		p.Room.Show(slide)
	}
}
