package pane

import (
	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A sign is the glyph and color that a kind of event has in every pane.
type sign struct {
	glyph string
	role  theme.Role
}

var signs = map[tracer.Kind]sign{
	tracer.Enter:          {"●", theme.Running},
	tracer.MemoHit:        {"◆", theme.Hit},
	tracer.MemoMiss:       {"◇", theme.Miss},
	tracer.StepRun:        {"►", theme.Running},
	tracer.StepFail:       {"✗", theme.Miss},
	tracer.MemoSave:       {"✚", theme.Saved},
	tracer.MemoLoad:       {"✚", theme.Saved},
	tracer.Interrupt:      {"↯", theme.Interrupt},
	tracer.Resume:         {"►", theme.Running},
	tracer.Return:         {"✓", theme.Good},
	tracer.Parked:         {"■", theme.Parked},
	tracer.Exited:         {"·", theme.Dim},
	tracer.Print:          {"›", theme.Dim},
	tracer.GC:             {"◌", theme.Finalized},
	tracer.Finalized:      {"○", theme.Finalized},
	tracer.Warning:        {"▲", theme.Warning},
	tracer.Held:           {"●", theme.Leaked},
	tracer.HeapSkipped:    {"◌", theme.Dim},
	tracer.Line:           {"►", theme.Running},
	tracer.Defer:          {"↑", theme.Interrupt},
	tracer.Recover:        {"■", theme.Interrupt},
	tracer.TaskQueued:     {"◦", theme.Parked},
	tracer.TaskRun:        {"►", theme.Running},
	tracer.TaskDrop:       {"✗", theme.Dim},
	tracer.Wait:           {"◔", theme.Parked},
	tracer.Woke:           {"◔", theme.Running},
	tracer.Clock:          {"◔", theme.Accent},
	tracer.Signal:         {"»", theme.Accent},
	tracer.Note:           {"»", theme.Dim},
	tracer.Deploy:         {"↑", theme.Accent},
	tracer.Cancel:         {"»", theme.Interrupt},
	tracer.Effect:         {"✓", theme.Saved},
	tracer.Overruled:      {"»", theme.Dim},
	tracer.Request:        {"»", theme.Dim},
	tracer.Blocked:        {"»", theme.Dim},
	tracer.EffectLoad:     {"✓", theme.Saved},
	timeline.ExpectedLeak: {"■", theme.Parked},
	tracer.Exit:           {"·", theme.Dim},
	tracer.Crash:          {"✗", theme.Bad},
	tracer.Stop:           {"✗", theme.Bad},
}

func signOf(e tracer.Event) sign {
	if e.State == tracer.StateError {
		return signs[tracer.Crash]
	}
	return signs[e.Kind]
}

// with returns the sign's glyph and some words after it.
func (s sign) with(words string) text.Line {
	if words == "" {
		return text.In(s.role, s.glyph)
	}
	return text.In(s.role, s.glyph+" "+words)
}

// RoleOf returns the role that an event has in every pane.
func RoleOf(e tracer.Event) theme.Role { return signOf(e).role }
