package pane

import (
	"cmp"
	"fmt"
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Vars shows the variables in scope, if the trace has line events.
var Vars = define("vars", kind{
	draw: scene.vars, say: scene.sayVars, rank: 5,
	hasContent: func(s *Set) bool { return s.timeline.HasLines() },
	want: func(s *Set) want {
		return want{width: across(28, 40), height: down(3, max(s.tallest(scene.vars, s.end.Events(tracer.Line))+1, 3), listRows), weight: 2.5}
	},
})

// SeparateExecution explains why line events need an execution of their own.
const SeparateExecution = "This is a separate execution, because watching variables keeps them from being collected."

// unshadowed removes from each caller the variables that a callee captured, because the caller's
// copy may be out of date. They are recognized by the name and value that the callee started with.
func unshadowed(scopes []timeline.Scope) []timeline.Scope {
	for i := len(scopes) - 1; i > 0; i-- {
		scopes[i].Variables = slices.DeleteFunc(scopes[i].Variables, func(outer timeline.Variable) bool {
			return slices.ContainsFunc(scopes[:i], func(callee timeline.Scope) bool { return slices.Contains(callee.Opening, outer.Var) })
		})
	}
	return scopes
}

func (c scene) vars() body {
	b := body{title: "Variables", empty: "This trace has no variables. Press L to run it line by line, or record it with run --lines."}
	if !c.timeline.HasLines() {
		return b
	}
	b.empty, b.note = c.noVariables(), "a separate execution"
	scopes, ended := c.Scopes()
	if len(scopes) == 0 {
		return b
	}
	if run := scopes[0].Statement.Run; run >= 0 && c.hasSteps() {
		b.detail = dim(fmt.Sprint("run ", run))
	}
	if ended.Kind != "" {
		return b.lines(c.vanished(unshadowed(scopes), ended))
	}
	var lines []text.Line
	for i, scope := range slices.Backward(unshadowed(scopes)) {
		role, names := either(i == 0, theme.Strong, theme.Dim), 0
		b.follow = len(lines)
		lines = append(lines, join(text.In(role, callOf(scope)), dim(" before "+lineOf(scope))))
		for _, v := range scope.Variables {
			names = max(names, text.Width(timeline.Excerpt(v.Name, c.width/3)))
		}
		for _, v := range scope.Variables {
			fresh := i == 0 && (v.New || v.Changed)
			if fresh {
				b.follow = len(lines)
			}
			lines = append(lines, c.markRow(fresh && scope.Statement.Index == c.Index, c.variable(v, names, fresh, scope.AfterHit)))
		}
	}
	if len(scopes[0].Variables) == 0 {
		lines = append(lines, dim("  no variables yet"))
	}
	return b.lines(lines)
}

func (c scene) noVariables() string {
	return either(c.Index < 0 || !c.hasSteps(), "None yet.", "None: each run starts with no variables.")
}

func lineOf(scope timeline.Scope) string {
	return timeline.LineIn(scope.Statement.File, scope.Statement.Line)
}

func callOf(scope timeline.Scope) string {
	if scope.Statement.Step != "" && scope.Statement.Count <= 1 {
		return fmt.Sprintf(`step "%s"`, timeline.KeyOf(scope.Statement.Event))
	}
	return timeline.Excerpt(scope.Statement.Text, 40)
}

func (c scene) variable(v timeline.Variable, names int, fresh, afterHit bool) text.Line {
	mark, role, tag := sign{" ", theme.Text}, theme.Text, text.Line(nil)
	switch {
	case fresh && v.New:
		mark, role, tag = sign{"+", theme.Saved}, theme.Strong, dim("new")
	case fresh:
		mark, role, tag = sign{"→", theme.Miss}, theme.Strong, dim("was "+timeline.Excerpt(v.Was, c.width/3))
	}
	if fresh && afterHit {
		mark.role, tag = theme.Hit, signs[tracer.MemoHit].with("memo")
	}
	name := text.Fit(timeline.Excerpt(v.Name, names), names)
	row := join(mark.with(name), dim(" = "), text.In(role, timeline.Excerpt(v.Value, c.width)))
	if tag != nil && row.Width()+2+tag.Width() <= c.width {
		row = join(row, bare("  "), tag)
	}
	return row
}

// vanished draws calls that have ended: the reason, and the names of their variables.
func (c scene) vanished(scopes []timeline.Scope, ended timeline.Occurrence) []text.Line {
	lines := bare(whyGone(ended)).Hang(signOf(ended.Event).bullet(), c.width)
	for _, scope := range scopes {
		for _, v := range scope.Variables {
			lines = append(lines, c.markRow(ended.Index == c.Index, dim("× "+timeline.Excerpt(v.Name, c.width))))
		}
	}
	return lines
}

var endings = map[tracer.Kind]string{
	tracer.Interrupt: "Interrupted: the next run gets none of these variables.",
	tracer.MemoSave:  "The step has finished: only its result is kept.",
	tracer.StepFail:  "The attempt has ended.",
	tracer.Return:    "The function has returned.",
}

func whyGone(ended timeline.Occurrence) string {
	return cmp.Or(endings[ended.Kind], "The run has ended.")
}

func (c scene) sayVars() []string {
	scopes, ended := c.Scopes()
	switch {
	case !c.timeline.HasLines():
		return []string{"Variables: this trace has none. Type v to run it line by line."}
	case len(scopes) == 0:
		return []string{"Variables. " + c.noVariables()}
	case ended.Kind != "":
		return []string{"Variables: none. " + whyGone(ended)}
	}
	var lines []string
	for i, scope := range unshadowed(scopes) {
		heading := either(len(scope.Variables) == 0, "Variables of %s, before %s: none.", "Variables of %s, before %s:")
		lines = append(lines, fmt.Sprintf(heading, callOf(scope), lineOf(scope)))
		for _, v := range scope.Variables {
			line := "  " + timeline.Excerpt(v.Name, longestText) + " is " + timeline.Excerpt(v.Value, longestText)
			if i == 0 && v.New {
				line += ", new"
			} else if i == 0 && v.Changed {
				line += ", and was " + timeline.Excerpt(v.Was, longestText)
			}
			lines = append(lines, line)
		}
	}
	return lines
}
