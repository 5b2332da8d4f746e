package play

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A finding is one thing that the report under the editor says. Its text is not
// yet safe.
type finding struct {
	level        level
	line, column int // in the editor's text; 0 if it is about no line
	label, text  string
}

type level uint8

const (
	remark level = iota
	success
	caution
	fault
)

var levelLooks = [...]struct {
	glyph string
	role  theme.Role
}{
	remark: {"·", theme.Accent}, success: {"✓", theme.Good}, caution: {"▲", theme.Warning}, fault: {"✗", theme.Bad},
}

func (f finding) lines(t theme.Theme, width int) []string {
	const longest = 2000 // a panic's message may be megabytes
	look, lead := levelLooks[f.level], text.Safe(f.label)
	if f.line > 0 {
		lead = strings.TrimSuffix(fmt.Sprintf("line %d, %s", f.line, lead), ", ")
	}
	if lead != "" {
		lead = t.Paint(look.role, lead+":") + " "
	}
	body := strings.Join(text.SafeLines(strings.ToValidUTF8(f.text[:min(len(f.text), longest)], "")), "\n")
	return text.Hang(t.Paint(look.role, look.glyph)+" ", lead+body, width)
}

func (p *playground) tell(message string) { p.notice = finding{level: remark, text: message} }

func (p *playground) complain(err error) {
	if err != nil {
		p.notice = finding{level: fault, text: err.Error()}
	}
}

// findings returns all that there is to say, the most pressing first.
func (p *playground) findings() []finding {
	var all []finding
	if p.notice.text != "" {
		all = append(all, p.notice)
	}
	if p.outside != nil {
		all = append(all, finding{level: caution, label: "Changed outside", text: "the trace is of that version, and your edits are still here. ctrl+s lets you choose."})
	}
	all = append(all, p.results()...)
	if p.deaf != nil && p.doc.exists {
		all = append(all, finding{level: caution, text: "Saves from other editors go unnoticed (" + p.deaf.Error() + "). Press r after one."})
	}
	return all
}

func (p *playground) results() []finding {
	t := &p.trial
	switch {
	case t.running() && (t.pulses > 1 || t.shown.timeline == nil):
		return []finding{{level: remark, text: t.progress()}}
	case t.err != nil:
		return p.failures()
	case t.shown.timeline == nil:
		return nil
	case p.exercise != nil:
		return merged(p.exercise.findings(t.shown.verdict), p.warnings())
	}
	outcome := finding{level: remark, text: t.shown.timeline.Outcome()}
	if t.shown.timeline.Trace().Summary.Outcome == tracer.Completed {
		outcome.level = success
	}
	all := append(p.warnings(), outcome)
	if actions := t.shown.scenario.Actions; len(actions) > 1 || actions[0].Text != "run" {
		var done []string
		for _, action := range actions {
			done = append(done, action.Text)
		}
		all = append(all, finding{level: remark, label: "Actions", text: strings.Join(done, ", ")})
	}
	return all
}

// merged adds the warnings to a verdict. One that the verdict quotes only gives it its line.
func merged(verdict, warnings []finding) []finding {
	all := verdict
	for _, w := range warnings {
		if i := slices.IndexFunc(verdict, func(f finding) bool { return f.text == w.text }); i >= 0 {
			all[i].line = w.line
		} else {
			all = append(all, w)
		}
	}
	return all
}

func (t *trial) progress() string {
	elapsed := time.Since(t.began).Truncate(time.Second)
	switch {
	case t.tracing.Running():
		return fmt.Sprintf("Running… %v", elapsed)
	case elapsed < 2*time.Second:
		return "Building…"
	}
	return fmt.Sprintf("Building… %v. The first build takes longest; you can go on editing.", elapsed)
}

// failures says why the newest version gave no trace.
func (p *playground) failures() []finding {
	if runner.Choices(p.trial.err) != nil {
		return []finding{{level: caution, label: "F chooses a function", text: p.trial.err.Error()}}
	}
	compile, ok := errors.AsType[*lab.CompileError](p.trial.err)
	if !ok || len(compile.Problems) == 0 {
		return []finding{{level: fault, text: p.trial.err.Error()}}
	}
	moved := mapLines(p.trial.failed, p.editor.Text())
	var all []finding
	for _, problem := range compile.Problems {
		all = append(all, finding{level: fault, line: moved.follow(problem.Line), column: problem.Column, text: problem.Text})
	}
	return all
}

// warnings returns what went wrong in the run, each once however often it did.
func (p *playground) warnings() []finding {
	const most = 100
	shown := p.trial.shown
	problems, moved := shown.timeline.End().Problems(), mapLines(shown.program.Source, p.editor.Text())
	var all []finding
	for i := range problems.Len() {
		if i >= most && i < problems.Len()-1 { // the last may be what ended the run
			continue
		}
		e := problems.At(i)
		f := finding{level: fault, label: string(e.Code), text: e.Text}
		if e.Kind == tracer.Warning {
			f.level = caution
		}
		if e.File != "" {
			f.label = timeline.LineIn(e.File, e.Line) + ", " + f.label
		} else if shown.about(e.Index) {
			f.line = moved.follow(e.Line)
		}
		if !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	return all
}

// about reports whether the lines of an event are the learner's, and not those
// of code that ran before a deploy.
func (a attempt) about(event int) bool {
	if a.timeline == nil {
		return false
	}
	_, source := a.timeline.At(event).Source()
	return source == a.program.Source
}

// visit sends the cursor to the next finding that has a line, if there is one.
func (p *playground) visit() bool {
	all := p.findings()
	for n := range all {
		if i := (p.visited + 1 + n) % len(all); all[i].line > 0 {
			p.visited = i
			p.editor.GoTo(all[i].line, all[i].column)
			return true
		}
	}
	return false
}

// report returns the findings in at most rows lines. If they do not fit, it
// starts at the one last visited.
func (p *playground) report(t theme.Theme, width, rows int) []string {
	var lines []string
	top := 0
	for i, f := range p.findings() {
		if i == p.visited {
			top = len(lines)
		}
		lines = append(lines, f.lines(t, max(width-2, 1))...)
	}
	if len(lines) > rows && rows > 0 {
		lines = lines[min(top, len(lines)-rows):][:rows]
		more := "  " + t.Paint(theme.Key, "!") + t.Paint(theme.Dim, " more")
		if p.editing {
			more = "  " + t.Paint(theme.Key, "esc !") + t.Paint(theme.Dim, " more")
		}
		lines[rows-1] = text.Spread(lines[rows-1], more, width-2)
	}
	return text.Indent(" ", lines[:min(len(lines), max(rows, 0))])
}

func (p *playground) fullReport() screen.Screen {
	return screen.NewReader("Report", func(t theme.Theme, width int) []string {
		var lines []string
		for _, f := range append(p.findings(), finding{level: remark, label: "File", text: p.doc.path}) {
			lines = append(lines, f.lines(t, min(width, 100))...)
		}
		return lines
	})
}
