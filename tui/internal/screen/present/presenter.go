// Package present is presenter mode: a talk that needs only the page keys, and
// the speaker's notes, which follow it from another terminal.
package present

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/output/room"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/screen/present/cue"
	"reentry/tui/internal/view/pane"
)

// A Talk is what to present.
type Talk struct {
	Course *lessons.Course
	Agenda lessons.Agenda
	First  *lessons.Lesson // where to start; nil for the beginning

	// Each of these may be nil.
	Bookmark *progress.Bookmark
	Reloader lesson.Reloader
	Room     *room.Room
}

// A Presenter is the screen that the room sees. It shows each beat on a lesson's
// own screen, so a teacher can do everything that a learner can.
type Presenter struct {
	Talk
	env    play.Env
	talk   *deck
	detour *deck // a lesson from outside the agenda, if one is open

	open   *section
	lesson *lesson.Screen // that of open
	frame  int            // which of the beat's frames is shown
	body   screen.Canvas

	notes *cue.Server // nil if there is no channel
	began time.Time

	marked progress.TalkPlace
	broken error // why the saved pack could not be loaded

	inviting     bool // the room's address covers the slide
	tallied      bool // the current question shows its votes by option
	sentToPhones phoneState
}

// New returns the screen for a talk. Notes may be nil.
func New(env play.Env, talk Talk, notes *cue.Server) *Presenter {
	p := &Presenter{Talk: talk, env: env, talk: newDeck(talk.Agenda), notes: notes, inviting: talk.Room != nil}
	if at := p.talk.find(talk.First); at >= 0 {
		p.talk.at = at
	} else if talk.First != nil {
		p.detour = newDetour(talk.First)
	}
	if talk.Room != nil && talk.Bookmark != nil {
		talk.Bookmark.Track(talk.Room.State)
		if p.detour == nil && talk.Bookmark.Place() == (progress.TalkPlace{}) { // the last talk was finished
			talk.Room.StartOver()
		}
	}
	return p
}

// Init implements [screen.Screen].
func (p *Presenter) Init() tea.Cmd {
	return tea.Batch(p.show(p.deck().at), p.listen(), p.Reloader.Watch(p.env.Work), p.awaitRoom())
}

// Close implements [screen.Closer].
func (p *Presenter) Close() {
	if p.lesson != nil {
		p.lesson.Close()
	}
	p.open, p.lesson = nil, nil
}

func (p *Presenter) deck() *deck {
	if p.detour != nil {
		return p.detour
	}
	return p.talk
}

func (p *Presenter) onBeat() bool { return p.deck().slide().kind == beatSlide }

// staged reports whether a beat is on the screen.
func (p *Presenter) staged() bool { return p.onBeat() && !p.inviting }

// Update implements [screen.Screen].
func (p *Presenter) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	if saved, ok := msg.(lesson.ReloadMsg); ok {
		return screen.Do(p.reload(saved))
	}
	if _, mouse := msg.(tea.MouseMsg); p.lesson == nil || mouse && !p.staged() {
		return screen.Next{}
	}
	return p.lesson.Update(c, msg)
}

// Observe implements [screen.Observer]. It keeps up if the lesson has gone to
// another beat, and sends the position to the phones, the notes and the bookmark.
func (p *Presenter) Observe(c screen.Canvas) tea.Cmd {
	p.body = screen.Body(c)
	if d := p.deck(); p.onBeat() && p.lesson.Walk.Index() != d.slide().beat {
		d.at, p.frame, p.tallied = d.at+p.lesson.Walk.Index()-d.slide().beat, 0, false
		p.recount()
	}
	p.updatePhones()
	if p.notes != nil {
		p.notes.Publish(p.cue())
	}
	return p.mark()
}

// turn moves one page forward or back.
func (p *Presenter) turn(by int) tea.Cmd {
	if p.inviting {
		p.inviting = false
		return nil
	}
	d := p.deck()
	if by > 0 && (d.slide().kind == opening || p.began.IsZero()) {
		p.began = time.Now()
	}
	switch {
	case p.onBeat() && p.lesson.Page().Fit == walk.Live:
		return p.show(d.at)
	case p.onBeat() && p.turnWithin(by):
		return nil
	case d.has(d.at + by):
		cmd := p.show(d.at + by)
		if by > 0 {
			p.showFrame(0)
		} else {
			p.showFrame(len(p.frames()) - 1)
		}
		return cmd
	case p.detour != nil:
		return p.jumper(nil, p.talk.at)()
	}
	return nil
}

// show goes to a slide. A lesson is opened at its heading already, so that its
// first run is made by the time it is wanted.
func (p *Presenter) show(index int) tea.Cmd {
	d := p.deck()
	d.at, p.frame, p.tallied = index, 0, false
	s := d.slide()
	if s.section != p.open {
		p.Close()
	}
	if s.section == nil {
		return nil
	}
	if p.lesson == nil {
		p.open, p.lesson = s.section, lesson.New(p.env, p.Course, s.section.lesson)
		p.lesson.Narrate = p.narrate
	}
	p.lesson.Walk.Interrupt("") // an interrupt that was chosen for one beat must not carry over to the next
	p.lesson.Walk.Go(s.beat)
	if s.kind != beatSlide {
		return p.lesson.Prepare()
	}
	return p.lesson.Show()
}

// frames returns the zooms in which a beat is shown. On a small screen a pane
// with no room beside the text gets a frame of its own, so that a remote's keys miss
// nothing. A question comes last, so that the next press reveals its answer.
func (p *Presenter) frames() []pane.Name {
	if !p.onBeat() {
		return nil
	}
	together := []pane.Name{""}
	if p.lesson.Page().Asking() {
		return slices.Concat(p.lesson.Stepper.Crowded(p.body), together)
	}
	return slices.Concat(together, p.lesson.Stepper.Crowded(p.body))
}

// turnWithin moves forward or back within the beat, and reports whether there was more of it.
func (p *Presenter) turnWithin(by int) bool {
	if by < 0 {
		return p.turnTally(by) || p.showFrame(p.frame+by)
	}
	return p.lesson.Stepper.ReadOn(p.body) || p.showFrame(p.frame+by) || p.turnTally(by)
}

func (p *Presenter) showFrame(index int) bool {
	frames := p.frames()
	if index < 0 || index >= len(frames) {
		return false
	}
	p.frame = index
	p.lesson.Stepper.Zoom(frames[index])
	return true
}
