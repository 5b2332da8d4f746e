package pane

import (
	"fmt"
	"regexp"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// World lists the effects on the outside world, and the calls that mocks answered.
var World = define("world", kind{
	draw: scene.world, rank: 25,
	say:        func(c scene) []string { return DescribeList("World", c.Ledger(), sayEffect) },
	hasContent: func(s *Set) bool { return s.end.Ledger().Len() > 0 },
	want: func(s *Set) want {
		all, each := s.end.Ledger(), s.linesPerCall()
		width := min(widest(all, effectLabel), 36) + widest(all, verdictWords) + len("x     run 0")
		return want{width: across(28, max(width, (each-1)*48)), height: down(3*each, all.Len()*each, listRows), weight: 1.5}
	},
})

// linesPerCall leaves a line for what a mock answered or was sent.
func (s *Set) linesPerCall() int { return either(s.timeline.HasMocks(), 2, 1) }

var repeatedEffect = sign{"‼", theme.Bad}

func (c scene) world() body {
	ledger, each := c.Ledger(), c.linesPerCall()
	b := body{title: either(c.timeline.HasMocks(), "Mock world", "World"), empty: "No effects on the outside world yet.", rows: each * ledger.Len(), follow: each*ledger.Len() - 1}
	if _, repeated, ignored := c.Effects(); repeated > 0 {
		b.detail = repeatedEffect.with(timeline.Number(repeated) + " repeated")
	} else if ignored > 0 {
		b.detail = dim(timeline.Number(ignored) + " ignored")
	}
	verdicts := widest(c.end.Ledger(), verdictWords)
	labels := clamp(widest(c.end.Ledger(), effectLabel), 1, c.width-verdicts-len("x   "))
	b.row = func(i int) text.Line {
		e := ledger.At(i / each)
		mark, words := verdict(e)
		row := join(mark.bullet(), bare(text.Fit(effectLabel(e), labels)), text.In(mark.role, "  "+text.Fit(words, verdicts)))
		if when := dim("  " + effectTime(e)); i%each == 1 {
			row = join(when, bare("  "+timeline.Excerpt(e.Mock.Value, c.width)))
		} else if each == 1 && row.Width()+when.Width() <= c.width {
			row = join(row, when)
		}
		return c.markRow(e.Index == c.Index, row)
	}
	return b
}

// verdict says how the world handled a call.
func verdict(e timeline.Effect) (mark sign, words string) {
	switch isModel := e.Code == tracer.CodeModel; {
	case e.Code == tracer.CodeFailed:
		return signs[tracer.StepFail], "made to fail"
	case e.Code == tracer.CodeChanged:
		return signs[tracer.Warning], "changed"
	case e.Mock.Code == tracer.CodeUndoes:
		return repeatedEffect, "undoes a step"
	case e.State == tracer.StateWrite: // it matched no row, or its transaction is not committed
		return signs[tracer.Request], "sent"
	case e.Kind == tracer.Request:
		return sign{"«", theme.Dim}, either(e.State == tracer.StateModel, "asked", "read")
	case e.Times == 0:
		return sign{"≡", theme.Dim}, "ignored"
	case e.Times == 1:
		return signs[tracer.Effect], either(isModel, "asked", "done")
	case e.Code != "":
		return signs[tracer.Effect], either(isModel, "asked again", "set again")
	}
	return repeatedEffect, either(e.Times == 2, "done twice", "done "+timeline.Number(e.Times)+" times")
}

func verdictWords(e timeline.Effect) string {
	_, words := verdict(e)
	return words
}

var origin = regexp.MustCompile(`https?://[^/]*/`)

// effectLabel has the name and the key. It leaves out a mocked call's host, to make room for its path.
func effectLabel(e timeline.Effect) string {
	name := timeline.Excerpt(either(e.Mock.Kind == "", e.Text, origin.ReplaceAllString(e.Text, "…/")), longestText)
	return either(e.Value == "", name, name+" ["+timeline.Excerpt(e.Value, 60)+"]")
}

func effectTime(e timeline.Effect) string {
	return either(e.Kind == tracer.EffectLoad || e.Run < 0, "earlier", fmt.Sprint("run ", e.Run))
}

func sayEffect(e timeline.Effect) string {
	template := "%s: %s is %[3]s"
	switch {
	case e.Mock.Kind != "" && (e.Mock.Value == "" || e.Code == tracer.CodeFailed):
		template = "%s: %s, to a mock: %[3]s"
	case e.Mock.State == tracer.StateWrite:
		template = "%s: %s, to a mock: %s, sending %s"
	case e.Mock.Kind != "":
		template = "%s: %s, to a mock: %s, with the mock value %s"
	}
	return fmt.Sprintf(template, effectTime(e), e.Name(), verdictWords(e), timeline.Excerpt(e.Mock.Value, longestText))
}
