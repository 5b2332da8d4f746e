package present

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/export"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// poll returns the poll of a page that asks or reveals a question, if a run can answer that.
func (p *Presenter) poll(page walk.Page) room.Poll {
	q, w := page.Question, p.lesson.Walk
	if q == nil || w.Failed(w.Index()) || !q.Revealed && w.Failed(w.Index()+1) {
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
	if poll := p.poll(page); p.Room != nil && poll.ID != "" {
		return p.Room.Tally(poll)
	}
	return nil
}

// hasVotes reports whether the beat asks a question on which someone has voted.
func (p *Presenter) hasVotes() bool {
	return p.lesson.Page().Asking() && p.tally(p.lesson.Page()).Total() > 0
}

// closed reports whether a page asks a question on which the room can no longer vote.
func (p *Presenter) closed(page walk.Page) bool {
	return page.Asking() && p.tally(page) != nil && p.Room.Closed(p.poll(page))
}

func (p *Presenter) reopenKey() key.Binding {
	return screen.When(p.staged() && p.closed(p.lesson.Page()), screen.Bind("U", "reopen the vote", "U"))
}

func (p *Presenter) reopen() {
	p.Room.Reopen(p.poll(p.lesson.Page()))
	p.tallied = false
	p.recount()
}

func (p *Presenter) awaitRoom() tea.Cmd {
	if p.Room == nil {
		return nil
	}
	return new(screen.Task).Start(p.env.Work, func(ctx context.Context) tea.Msg {
		_ = p.Room.Changed(ctx) // it fails only when the program ends
		return func() tea.Cmd {
			p.recount()
			return tea.Batch(p.awaitRoom(), p.save())
		}
	})
}

// recount redraws the votes, and leaves the text where the speaker has scrolled it.
func (p *Presenter) recount() {
	if p.onBeat() && p.lesson.Page().Question != nil {
		p.lesson.Stepper.Amend(p.narrate(p.lesson.Page()))
	}
}

// turnTally puts the tally between a question and its answer, if anyone has voted.
// It reports whether that took the key.
func (p *Presenter) turnTally(by int) bool {
	if on := by > 0; on == p.tallied || on && !p.hasVotes() {
		return false
	}
	p.tallied = !p.tallied
	p.recount()
	p.lesson.Stepper.ReadToEnd()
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

// exerciseTime is the countdown for each exercise. If the agenda times the lesson, its exercises get half of that instead.
const exerciseTime = 5 * time.Minute

// practicing reports whether the room is doing a slide's exercises.
func (p *Presenter) practicing() bool { return p.Room != nil && p.deck().slide().inBrowser() }

func (p *Presenter) extendKey() key.Binding {
	return screen.When(p.practicing(), screen.Bind("+/-", "a minute more or less", "+", "=", "-"))
}

// HasExercises reports whether the talk has an exercise that a browser can run.
func (t Talk) HasExercises() bool {
	return slices.ContainsFunc(newDeck(t.Agenda).slides, slide.inBrowser)
}

func (s slide) inBrowser() bool {
	return s.kind == practice && slices.ContainsFunc(s.section.lesson.Exercises, func(e *lessons.Exercise) bool { return export.EditorFile(e) != "" })
}

// practice returns the slide's exercises for the audience's browsers.
func (p *Presenter) practice() room.Practice {
	if !p.practicing() {
		return room.Practice{}
	}
	c, s := p.Course, p.deck().slide().section
	var exercises []room.Exercise
	for _, e := range s.lesson.Exercises {
		page := func() ([]byte, error) { return export.Editor(c, e) }
		if file := export.EditorFile(e); file != "" {
			exercises = append(exercises, room.Exercise{Title: e.Title, File: file, Page: page})
		}
	}
	allowed := cmp.Or(time.Duration(s.item.Minutes)*time.Minute/2, exerciseTime*time.Duration(len(exercises)))
	return room.Practice{ID: s.lesson.ID, Exercises: exercises, Time: allowed}
}

// withBoard puts the countdown and the counts first on an exercise slide. Names are only for the notes.
func (p *Presenter) withBoard(k card) card {
	if !p.practicing() {
		return k
	}
	b := p.Room.Board()
	where := "It is open in your browser: " + literal(p.Room.URL())
	if errors.Is(b.Unready, room.ErrBuilding) {
		where = "The editor is being prepared, and will open in your browser."
	} else if b.Unready != nil {
		where = "This room can't run exercises in a browser. The notes say why."
	}
	k.parts = slices.Insert(k.parts, 0, "**"+countdown(b)+"**"+lineBreak+counts(b)+lineBreak+where)
	return k
}

func countdown(b room.Board) string {
	if b.Left == 0 {
		return "Time is up"
	}
	return clock(b.Left) + " left"
}

func counts(b room.Board) string {
	return fmt.Sprintf("%d working · %d done · %d asking for help", b.Working, b.Done, len(b.Asking))
}

// boardForNotes returns plain text. A missing engine is reported on every slide, so that the speaker knows in time.
func (p *Presenter) boardForNotes() string {
	if p.Room == nil {
		return ""
	}
	var lines []string
	b := p.Room.Board()
	if p.practicing() {
		if lines = append(lines, countdown(b)+" · "+counts(b)); len(b.Asking) > 0 {
			lines = append(lines, "Asking for help: "+strings.Join(b.Asking, ", "))
		}
		if b.Failing > 0 {
			lines = append(lines, fmt.Sprintf("Most common failure (%d of %d): %s", b.Failing, b.Working, b.Failure))
		}
	}
	if err := b.Unready; err != nil && !errors.Is(err, room.ErrBuilding) {
		lines = append(lines, "⚠ Exercises can't run in a browser: "+err.Error())
	}
	return strings.Join(lines, "\n")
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
		page := p.lesson.Page()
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
