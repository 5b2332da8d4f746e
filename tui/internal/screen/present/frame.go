package present

import (
	"slices"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/pane"
)

// frames returns the zooms in which a beat is shown. On a small screen a pane
// with no room beside the text gets a frame of its own, so that a remote's keys miss
// nothing. A question comes last, so that the next press reveals its answer.
func (p *Presenter) frames() []pane.Name {
	if !p.onBeat() {
		return nil
	}
	stage, together := p.lesson.Stage(), []pane.Name{""}
	if stage.Page().Asking() {
		return slices.Concat(stage.Stepper.Crowded(p.body), together)
	}
	return slices.Concat(together, stage.Stepper.Crowded(p.body))
}

// turnWithin moves forward or back within the beat, and reports whether there was more of it.
func (p *Presenter) turnWithin(by int) bool {
	if by < 0 {
		return p.turnTally(by) || p.showFrame(p.frame+by)
	}
	return p.lesson.Stage().Stepper.ReadOn(p.body) || p.showFrame(p.frame+by) || p.turnTally(by)
}

// enter shows a slide's first frame or, when moving back, its last.
func (p *Presenter) enter(by int) {
	if by > 0 {
		p.showFrame(0)
	} else {
		p.showFrame(len(p.frames()) - 1)
	}
}

func (p *Presenter) showFrame(index int) bool {
	frames := p.frames()
	if index < 0 || index >= len(frames) {
		return false
	}
	p.frame = index
	p.lesson.Stage().Stepper.Zoom(frames[index])
	return true
}

// acted reports whether the teacher has acted on the execution that is shown.
func (p *Presenter) acted() bool { return p.lesson.Stage().Page().Fit == walk.Live }
