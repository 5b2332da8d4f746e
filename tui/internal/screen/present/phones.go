package present

import (
	"html/template"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/view/timeline"
)

// A showing is all that decides what the phones have.
type showing struct {
	deck     *deck
	at       int
	timeline *timeline.Timeline
	prose    string
	fit      walk.Fit
}

// lead has the phones follow to the slide.
func (p *Presenter) lead() {
	if p.Room == nil {
		return
	}
	now, slide := showing{deck: p.deck(), at: p.deck().at}, room.Slide{}
	if p.telling() {
		page := p.lesson.Stage().Page()
		if page.Changed && page.Question != nil && !page.Question.Revealed {
			return // another run of the question may show its answer, and the vote is open
		}
		now.timeline, now.prose, now.fit = page.Timeline, page.Prose, page.Fit
		page.Notes = ""
		if page.Question != nil {
			q := *page.Question
			q.Guess, page.Question = walk.None, &q // the speaker's own is not the phone's
		}
		slide = room.Slide{Title: p.open.lesson.Title, Poll: pollOf(page), HTML: func() template.HTML { return export.Beat(page) }}
	} else {
		card := p.card()
		slide = room.Slide{Title: card.title, HTML: card.html}
	}
	if now != p.led {
		p.led, slide.Lang = now, p.Course.Lang
		p.Room.Show(slide)
	}
}
