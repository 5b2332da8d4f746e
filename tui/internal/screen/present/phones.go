package present

import (
	"html/template"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/view/timeline"
)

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
		page := p.lesson.Stage().Page()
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
