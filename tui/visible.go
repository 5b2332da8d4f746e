package tui

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/lesson"
	"reentry/tui/internal/screen/play"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/theme"
)

var (
	smallScreen    = screen.Canvas{Theme: theme.Contrast, Width: 80, Height: 24}
	mentionPattern = regexp.MustCompile(`(?i)\bline\s+\d+|\blines\s+\d+(?:(?:,?\s+(?:and|or|to)\s+|\s*[,–-]\s*)\d+)*`)
	numberPattern  = regexp.MustCompile(`\d+`)
	firstWord      = regexp.MustCompile(`\S{1,6}`)
)

// HiddenLines is a [lessons.Inspector]. It draws each beat and exercise at 80x24, and reports the lines of
// code that the text mentions and the screen does not show.
func (a App) HiddenLines(ctx context.Context, l *lessons.Lesson, run lessons.Runner) (problems lessons.Problems) {
	report := func(at lessons.Position, s screen.Screen, lines []int, sources ...string) {
		shown := ansi.Strip(s.View(smallScreen))
		slices.Sort(lines)
		for _, line := range slices.Compact(lines) {
			if !slices.ContainsFunc(sources, func(source string) bool { return showsLine(shown, source, line) }) {
				problems = append(problems, lessons.Problem{Position: at, Text: fmt.Sprintf("line %d is not on the screen at 80x24: use code: to scroll to it, or show fewer panes", line)})
			}
		}
		if closer, ok := s.(screen.Closer); ok {
			closer.Close()
		}
	}
	scratch, err := os.MkdirTemp("", "reentry-check-") // an exercise's screen creates its file
	if err != nil {
		return lessons.Problems{{Position: l.Beats[0].Position, Text: "the layout can't be checked: " + err.Error()}}
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // at worst a temporary folder stays
	env := a.env(screen.NewWork(ctx), progress.Open("", a.Course))
	defer env.Work.Stop()
	env.Workspace, env.NoWatch, env.Farewell = workspace.In(scratch, a.Course), true, func(string) {}

	for i, beat := range l.Beats {
		s := lesson.New(env, a.Course, l)
		s.Walk.Go(i)
		page := s.Walk.Run(ctx, walk.Timelines(run))
		if page.Timeline == nil || page.Fit != walk.Fits { // the other checks say why
			s.Close()
			continue
		}
		s.Show()
		lines := mentionedLines(strings.Join(append(page.Narration().Options, page.Prose), "\n"))
		if page.Line > 0 && slices.Contains(page.Panes, pane.Code) {
			lines = append(lines, page.Line)
		}
		if page.Engine.Line > 0 && slices.Contains(page.Panes, pane.Engine) {
			lines = append(lines, page.Engine.Line)
		}
		at := page.Timeline.At(page.Event)
		sources := []string{at.Code().Source}
		for _, frame := range at.EngineFrames() {
			sources = append(sources, page.Timeline.EngineSource(frame.File))
		}
		report(beat.Position, s, lines, sources...)
	}
	for _, listed := range l.Exercises {
		for _, e := range listed.Versions() {
			lines := mentionedLines(e.Task)
			if e.Line > 0 {
				lines = append(lines, e.Line)
			}
			if len(lines) > 0 {
				report(e.Position(), play.Exercise(env, e), lines, e.Starter.Source)
			}
		}
	}
	return problems
}

// mentionedLines finds "line 12", "lines 3 and 5" and the two ends of "lines 3 to 9".
func mentionedLines(prose string) (lines []int) {
	for _, number := range numberPattern.FindAllString(strings.Join(mentionPattern.FindAllString(prose, -1), " "), -1) {
		line, _ := strconv.Atoi(number)
		lines = append(lines, line)
	}
	return lines
}

// showsLine looks for a line's number with the start of its text beside it.
func showsLine(shown, source string, line int) bool {
	all := strings.Split(source, "\n")
	if line < 1 || line > len(all) {
		return false
	}
	return regexp.MustCompile(fmt.Sprintf(`\D%d[^\w\n]+%s`, line, regexp.QuoteMeta(firstWord.FindString(all[line-1])))).MatchString(shown)
}
