package present

import (
	"slices"

	"reentry/tui/internal/lesson"
	"reentry/tui/internal/pane"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/walk"
)

// fewPanes returns as many of a page's panes as a room can take in at once.
func fewPanes(p walk.Page) []pane.Name {
	const most = 2
	names := lesson.Panes(p)
	return names[:min(len(names), most)]
}

// frames returns the zooms in which a beat is shown. On a small screen a pane
// with no room beside the text gets a frame of its own, so that a clicker misses
// nothing. A question comes last, so that the next press reveals its answer.
func (p *Presenter) frames(body screen.Canvas) []pane.Name {
	stage, together := p.lesson.Stage(), []pane.Name{""}
	if stage.Page().Asking() {
		return slices.Concat(stage.Stepper.Crowded(body), together)
	}
	return slices.Concat(together, stage.Stepper.Crowded(body))
}

// turnWithin goes on or back inside the beat, and reports whether there was more of it.
func (p *Presenter) turnWithin(body screen.Canvas, by int) bool {
	return by > 0 && p.lesson.Stage().Stepper.ReadOn(body) || p.showFrame(body, p.frame+by)
}

// enter shows the frame by which a beat is reached, going on or back.
func (p *Presenter) enter(body screen.Canvas, by int) {
	switch {
	case !p.telling():
	case by > 0:
		p.showFrame(body, 0)
	default:
		p.showFrame(body, len(p.frames(body))-1)
	}
}

func (p *Presenter) showFrame(body screen.Canvas, index int) bool {
	frames := p.frames(body)
	if index < 0 || index >= len(frames) {
		return false
	}
	p.frame = index
	p.lesson.Stage().Stepper.Zoom(frames[index])
	return true
}

// acted reports whether the run on show is one that the teacher has acted on.
func (p *Presenter) acted() bool { return p.lesson.Stage().Page().Fit == walk.Live }
