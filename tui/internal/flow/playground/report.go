package playground

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/timeline"
)

// A Finding is one entry of a report. Its text is not escaped.
type Finding struct {
	Level        Level
	Line, Column int // 0 if it is not about a line
	Label, Text  string
	Next         Next
}

// A Level says how serious a finding is.
type Level uint8

// The levels.
const (
	Info Level = iota
	Success
	Warning
	Error
)

// Next is what the learner can do about a finding. Each interface has its own way to offer it.
type Next uint8

// The next steps.
const (
	Continue Next = iota + 1
	RunAgain
	ChooseFunction
)

// Lead returns the line and label that go before the text, or "".
func (f Finding) Lead() string {
	if f.Line == 0 {
		return f.Label
	}
	return strings.TrimSuffix(fmt.Sprintf("line %d, %s", f.Line, f.Label), ", ")
}

// Report returns the findings of the last job, the most important first. Their lines
// refer to source, which is the file with any edits made since.
func (s *Session) Report(source string) []Finding {
	if s.needsMocks {
		return slices.Insert(s.report(source), 1, Finding{Text: runner.MockAdvice})
	}
	return s.report(source)
}

func (s *Session) report(source string) []Finding {
	switch {
	case s.Err != nil:
		return s.failures(source)
	case s.Shown.Timeline == nil:
		return nil
	case s.Exercise != nil:
		injected := func(f Finding) bool { return f.Label == string(tracer.CodeKilled) } // by the check, so not the learner's bug
		return merged(s.verdict(), slices.DeleteFunc(s.Shown.warnings(source), injected))
	}
	outcome := Finding{Text: s.Shown.Timeline.Outcome()}
	if s.Shown.Timeline.Trace().Summary.Outcome == tracer.Completed {
		outcome.Level = Success
	}
	all := append(s.Shown.warnings(source), outcome)
	if actions := strings.Join(walk.ActionTexts(s.Shown.Scenario), ", "); actions != "run" {
		all = append(all, Finding{Label: "Actions", Text: actions})
	}
	return all
}

func (s *Session) verdict() (all []Finding) {
	verdict := s.Shown.Verdict
	switch {
	case verdict.Trace == nil:
		return []Finding{{Text: "This is not the exercise's own run, so it is not judged.", Next: RunAgain}}
	case verdict.Pending:
		return []Finding{{Text: "This run is correct. Trying other cases…"}}
	case verdict.Passes():
		return []Finding{{Level: Success, Label: "Passed", Text: "your code does what the task asks.", Next: Continue}}
	case verdict.Case != "":
		all = append(all, Finding{Label: "Failing case", Text: verdict.Case})
	}
	for _, failure := range verdict.Failures {
		all = append(all, Finding{Level: Error, Label: "Not yet", Text: failure})
	}
	if s.Exercise.Passed() {
		all = append(all, Finding{Text: practice.PassedEarlier})
	}
	return all
}

// merged adds warnings to a verdict. A warning that the verdict quotes only adds its line.
func merged(verdict, warnings []Finding) []Finding {
	all := verdict
	for _, w := range warnings {
		if i := slices.IndexFunc(verdict, func(f Finding) bool { return f.Text == w.Text }); i >= 0 {
			all[i].Line = w.Line
		} else {
			all = append(all, w)
		}
	}
	return all
}

// failures says why the last job produced no trace.
func (s *Session) failures(source string) (all []Finding) {
	if runner.Choices(s.Err) != nil {
		return []Finding{{Level: Warning, Text: s.Err.Error(), Next: ChooseFunction}}
	}
	compile, ok := errors.AsType[*lab.CompileError](s.Err)
	if !ok || len(compile.Problems) == 0 {
		return []Finding{{Level: Error, Text: s.Err.Error()}}
	}
	moved := MapLines(s.failed, source)
	for _, problem := range compile.Problems {
		all = append(all, Finding{Level: Error, Line: moved(problem.Line), Column: problem.Column, Text: problem.Text})
	}
	return all
}

// warnings returns each problem in the trace once, however often it happened.
func (e Execution) warnings(source string) (all []Finding) {
	const most = 100
	problems, moved := e.Timeline.End().Problems(), MapLines(e.Program.Source, source)
	for i := range problems.Len() {
		if i >= most && i < problems.Len()-1 { // the last may be what ended the execution
			continue
		}
		problem := problems.At(i)
		f := Finding{Level: Error, Label: string(problem.Code), Text: problem.Text}
		if problem.Kind == tracer.Warning {
			f.Level = Warning
		}
		if problem.File != "" {
			f.Label = timeline.LineIn(problem.File, problem.Line) + ", " + f.Label
		} else if e.InProgram(problem.Index) {
			f.Line = moved(problem.Line)
		}
		if !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	return all
}

// MapLines compares two versions of a text, so that a finding stays beside its code when lines
// are added above. The function returns where a line is now, or 0 if that is unknown.
func MapLines(before, after string) func(line int) int {
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	head, tail, shorter := 0, 0, min(len(old), len(now)) // head and tail count the equal lines at each end
	for head < shorter && old[head] == now[head] {
		head++
	}
	for head+tail < shorter && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	return func(line int) int {
		switch {
		case line <= head || len(old) == len(now):
			return max(line, 0)
		case line > len(old)-tail:
			return line + len(now) - len(old)
		}
		return 0
	}
}
