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
		w, n := s.measureWorld(), s.end.Ledger().Len()
		rows := func(inside int) span { return down(3*w.linesEach(inside), n*w.linesEach(inside), listRows) }
		return want{width: across(28, w.whole()), rows: rows, weight: 1.5}
	},
})

// worldColumns has the width of each column. That of the values is 0 unless there are mocks.
type worldColumns struct{ labels, verdicts, values int }

func (s *Set) measureWorld() worldColumns {
	all := s.end.Ledger()
	return worldColumns{widest(all, effectLabel), widest(all, timeline.Effect.Verdict), widest(all, mockValue)}
}

func (w worldColumns) whole() int {
	return min(w.labels, 36) + w.verdicts + min(w.values, 24) + len("x     run 0")
}

// linesEach returns how many lines a call takes. In a narrow pane its value has one of its own.
func (w worldColumns) linesEach(width int) int {
	return either(w.values > 0 && width < w.whole(), 2, 1)
}

var repeatedEffect = sign{"‼", theme.Bad}

func (c scene) world() body {
	ledger, w := c.Ledger(), c.measureWorld()
	each := w.linesEach(c.width)
	b := body{title: either(w.values > 0, "Mock world", "World"), empty: "No effects on the outside world yet.", rows: each * ledger.Len(), follow: each*ledger.Len() - 1}
	if _, repeated, ignored := c.Effects(); repeated > 0 {
		b.detail = repeatedEffect.with(timeline.Number(repeated) + " repeated")
	} else if ignored > 0 {
		b.detail = dim(timeline.Number(ignored) + " ignored")
	}
	labels := clamp(w.labels, 1, c.width-w.verdicts-len("x   "))
	if each == 1 && w.values > 0 {
		labels = min(labels, 36)
	}
	b.row = func(i int) text.Line {
		e := ledger.At(i / each)
		mark := effectSign(e)
		key, when := dim(effectKey(e)), dim("  "+effectTime(e))
		label := bare(timeline.Excerpt(effectLabel(e), labels))
		if e.Mock.Kind == "" {
			label = join(bare(timeline.Excerpt(e.Text, labels)), key)
		} else {
			when = join(when, bare(mockValue(e)), key)
		}
		row := join(mark.bullet(), label.Fit(labels), text.In(mark.role, "  "+text.Fit(e.Verdict(), w.verdicts)))
		if i%each == 1 {
			row = when
		} else if each == 1 && (w.values > 0 || row.Width()+when.Width() <= c.width) {
			row = join(row, when)
		}
		return c.markRow(e.Index == c.Index, row)
	}
	return b
}

func effectSign(e timeline.Effect) sign {
	switch {
	case e.IsDuplicate(), e.Mock.Code == tracer.CodeUndoes:
		return repeatedEffect
	case e.Code == tracer.CodeFailed:
		return signs[tracer.StepFail]
	case e.Code == tracer.CodeChanged:
		return signs[tracer.Warning]
	case e.Kind == tracer.Request:
		return sign{either(e.State == tracer.StateWrite, "»", "«"), theme.Dim}
	case e.Times == 0:
		return sign{"≡", theme.Dim}
	}
	return signs[tracer.Effect]
}

// mockValue returns what a mock answered or was sent, with the space before it.
func mockValue(e timeline.Effect) string {
	return either(e.Mock.Kind == "", "", "  "+timeline.Excerpt(e.Mock.Value, longestText))
}

var origin = regexp.MustCompile(`https?://[^/]*/`)

// effectLabel leaves out a mocked call's host and key, to make room for its value.
func effectLabel(e timeline.Effect) string {
	return either(e.Mock.Kind == "", e.Text+effectKey(e), origin.ReplaceAllString(e.Text, "…/"))
}

func effectKey(e timeline.Effect) string {
	if e.Value == "" {
		return ""
	}
	return " [" + timeline.Excerpt(e.Value, 60) + "]"
}

func effectTime(e timeline.Effect) string {
	if e.Kind == tracer.EffectLoad || e.Run < 0 {
		return "earlier"
	}
	return fmt.Sprint("run ", e.Run)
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
	return fmt.Sprintf(template, effectTime(e), e.Name(), e.Verdict(), timeline.Excerpt(e.Mock.Value, longestText))
}
