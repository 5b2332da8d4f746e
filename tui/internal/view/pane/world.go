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
		ledger := s.end.Ledger()
		width := min(widest(ledger, effectLabel), 36) + widest(ledger, timeline.Effect.Verdict) + min(widest(ledger, mockValue), 34) + len("x     run 0")
		return want{width: across(28, width), height: down(3, ledger.Len(), listRows), weight: 1.5}
	},
})

var repeatedEffect = sign{"‼", theme.Bad}

func (c scene) world() body {
	ledger := c.Ledger()
	b := body{title: "World", empty: "No effects on the outside world yet.", rows: ledger.Len(), follow: ledger.Len() - 1}
	if _, repeated, ignored := c.Effects(); repeated > 0 {
		b.detail = repeatedEffect.with(timeline.Number(repeated) + " repeated")
	} else if ignored > 0 {
		b.detail = dim(timeline.Number(ignored) + " ignored")
	}
	all := c.end.Ledger()
	verdicts, values := widest(all, timeline.Effect.Verdict), widest(all, mockValue)
	if values > 0 {
		b.title = "Mock world"
	}
	room := c.width - verdicts - len("x   ")
	labels := clamp(widest(all, effectLabel), 1, room-min(values, room/2))
	b.row = func(i int) text.Line {
		e := ledger.At(i)
		mark := effectSign(e)
		label := join(bare(timeline.Excerpt(effectName(e), labels)), dim(effectKey(e))).Fit(labels)
		row := join(mark.bullet(), label, text.In(mark.role, "  "+text.Fit(e.Verdict(), verdicts)))
		when := dim("  " + effectTime(e))
		if row.Width()+when.Width()+values <= c.width {
			row = join(row, when)
		}
		return c.markRow(e.Index == c.Index, join(row, bare(mockValue(e))))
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

// effectName leaves out a mocked request's host, to make room for its value.
func effectName(e timeline.Effect) string {
	return either(e.Mock.Kind == "", e.Text, origin.ReplaceAllString(e.Text, "…/"))
}

func effectLabel(e timeline.Effect) string {
	return effectName(e) + either(e.Mock.Kind == "", effectKey(e), "")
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
