package present

import (
	"fmt"

	"charm.land/bubbles/v2/key"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// readable is the most cells that a line of prose should take.
const readable = 76

// View implements [screen.Screen].
func (p *Presenter) View(c screen.Canvas) string {
	body := screen.Body(c)
	footer := screen.Footer(c, p.hints()...)
	if p.broken != nil {
		footer = lesson.Complaint(c, "Not reloaded: "+p.broken.Error())
	}
	switch {
	case p.inviting:
		return screen.Page(c, "", p.invitation(body), screen.Footer(c, screen.Short(nextKey, "to the talk"), screen.Short(p.inviteKey(), "shows this again")))
	case !p.onBeat():
		return screen.Page(c, "", p.withBoard(p.card()).draw(body), footer)
	}
	return screen.Page(c, p.header(c), p.lesson.Stage().Stepper.View(body), footer)
}

func (p *Presenter) header(c screen.Canvas) string {
	s, stage := p.deck().slide(), p.lesson.Stage()
	if stage.Running() {
		return screen.Header(c, text.Safe(s.section.lesson.Title), c.Theme.Paint(theme.Running, "running…"), p.count(c))
	}
	return screen.Header(c, text.Safe(s.section.lesson.Title), stage.Interrupt(c), p.count(c))
}

func (p *Presenter) count(c screen.Canvas) string {
	if p.detour != nil {
		return c.Theme.Paint(theme.Dim, "detour")
	}
	return c.Theme.Paint(theme.Dim, fmt.Sprintf("%d/%d", p.talk.at+1, len(p.talk.slides)))
}

func (p *Presenter) hints() []key.Binding {
	next, vote := screen.Short(nextKey, "next"), key.Binding{}
	switch kind := p.deck().slide().kind; {
	case kind == closing:
		next = screen.Short(previousKey, "back")
	case kind == beatSlide && p.acted():
		next = screen.Short(nextKey, "back to the lesson")
	case p.practicing():
		vote = screen.Short(p.extendKey(), "time")
	case p.reopenKey().Enabled():
		vote = p.reopenKey()
	case kind == beatSlide && p.lesson.Stage().Page().Asking() && !p.unanswerable(p.lesson.Stage().Page()):
		vote = screen.Short(lesson.AnswerKey(p.lesson.Stage().Page()), "enter the room's vote")
	}
	return []key.Binding{
		next, vote, p.returnKey(), screen.Short(p.inviteKey(), "join"), screen.Short(jumpKey, "lessons"), screen.When(p.lesson != nil, lesson.PlaygroundKey),
	}
}
