package present

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// unanswerable reports whether the beat's question depends on a run that could not be made.
func (p *Presenter) unanswerable(page walk.Page) bool {
	w := p.lesson.Stage().Walk
	return w.Failed(w.Index()) || !page.Question.Revealed && w.Failed(w.Index()+1)
}

// poll returns the poll of a page that asks or reveals a question, if a run can answer that.
func (p *Presenter) poll(page walk.Page) room.Poll {
	q := page.Question
	if q == nil || p.unanswerable(page) {
		return room.Poll{}
	}
	poll := room.Poll{Revealed: q.Revealed, Answer: walk.None}
	for _, option := range q.Options {
		poll.Options = append(poll.Options, option.Text)
	}
	// An edit of the options restarts the vote.
	poll.ID = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", q.ID, poll.Options)))
	if page.Fit == walk.Fits {
		poll.Answer = q.Answer
	}
	return poll
}

// tally returns the room's votes on a page's question, or nil without either.
func (p *Presenter) tally(page walk.Page) room.Tally {
	if p.Room == nil || page.Question == nil || p.unanswerable(page) {
		return nil
	}
	return p.Room.Tally(p.poll(page))
}

// closed reports whether a page asks a question on which the room can no longer vote.
func (p *Presenter) closed(page walk.Page) bool {
	return page.Asking() && p.tally(page) != nil && p.Room.Closed(p.poll(page))
}

func (p *Presenter) reopenKey() key.Binding {
	return screen.When(p.staged() && p.closed(p.lesson.Stage().Page()), screen.Bind("U", "reopen the vote", "U"))
}

func (p *Presenter) awaitVotes() tea.Cmd {
	if p.Room == nil {
		return nil
	}
	return p.counting.Start(p.env.Work, func(ctx context.Context) (struct{}, error) { return struct{}{}, p.Room.Changed(ctx) })
}

// recount redraws the votes, and leaves the text where the speaker has scrolled it.
func (p *Presenter) recount() {
	if p.onBeat() && p.lesson.Stage().Page().Question != nil {
		p.lesson.Stage().Stepper.Amend(p.narrate(p.lesson.Stage().Page()))
	}
}

// turnTally puts the tally between a question and its answer, if anyone has voted.
// It reports whether that took the key.
func (p *Presenter) turnTally(by int) bool {
	stage := p.lesson.Stage()
	if on := by > 0; on == p.tallied || on && (!stage.Page().Asking() || p.tally(stage.Page()).Total() == 0) {
		return false
	}
	p.tallied = !p.tallied
	p.recount()
	stage.Stepper.ReadToEnd()
	return true
}

// narrate adds the room's votes to a page's narration. Until the speaker asks for
// the tally there is only their number, so that nobody follows the crowd.
func (p *Presenter) narrate(page walk.Page) stepper.Narration {
	tally := p.tally(page)
	if tally == nil || page.Fit != walk.Fits {
		return lesson.Narration(page)
	}
	q := *page.Question
	if p.tallied && !q.Revealed {
		counted := *q.Prediction
		counted.Options = slices.Clone(counted.Options)
		for i, option := range counted.Options {
			counted.Options[i].Text = bar(tally, i) + " " + option.Text
		}
		q.Prediction, page.Question = &counted, &q
	}
	n := lesson.Narration(page)
	switch content := n.Content; {
	case p.closed(page):
		n.Title, n.Note = n.Title+" · "+timeline.Plural(tally.Total(), "vote"), "voting is closed"
	case !q.Revealed:
		n.Title, n.Note = n.Title+" · "+timeline.Plural(tally.Total(), "vote"), "vote on your phone"
	case q.Answer != walk.None && tally.Total() > 0:
		score := fmt.Sprintf("The room: %d of %d right", tally[q.Answer], tally.Total())
		n.Content = func(t theme.Theme, width int) []string {
			return append(screen.Repaint(t, theme.Strong, screen.Prose(score, width)), content(t, width)...)
		}
	}
	return n
}

// bar returns Markdown for an option's share of the votes.
func bar(tally room.Tally, option int) string {
	const cells = 10
	total := max(tally.Total(), 1)
	full := (tally[option]*cells + total - 1) / total
	return fmt.Sprintf("`%s%s` **%d** ·", strings.Repeat("█", full), strings.Repeat("░", cells-full), tally[option])
}

// tallyForNotes returns the votes as Markdown. The speaker sees them before the room does.
func (p *Presenter) tallyForNotes(page walk.Page) string {
	var lines []string
	tally := p.tally(page)
	for i := range tally {
		lines = append(lines, fmt.Sprintf("- %s. %s %s", lessons.Letter(i), bar(tally, i), page.Question.Options[i].Text))
	}
	return strings.Join(lines, "\n")
}
