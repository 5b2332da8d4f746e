package pane

import (
	"fmt"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// World lists the effects on the outside world.
var World = define("world", kind{
	draw: scene.world, rank: 25,
	say:        func(c scene) []string { return DescribeList("World", c.Ledger(), sayEffect) },
	hasContent: func(s *Set) bool { return s.end.Ledger().Len() > 0 },
	want: func(s *Set) want {
		ledger := s.end.Ledger()
		width := min(widest(ledger, effectLabel), 36) + widest(ledger, timeline.Effect.Verdict) + len("x     run 0")
		return want{width: across(28, width), height: down(3, ledger.Len(), listRows), weight: 1.5}
	},
})

var (
	repeatedEffect = sign{"‼", theme.Bad}
	ignoredEffect  = sign{"≡", theme.Dim}
)

func (c scene) world() body {
	ledger := c.Ledger()
	b := body{title: "World", empty: "No effects on the outside world yet.", rows: ledger.Len(), follow: ledger.Len() - 1}
	if _, repeated, ignored := c.Effects(); repeated > 0 {
		b.detail = repeatedEffect.with(timeline.Number(repeated) + " repeated")
	} else if ignored > 0 {
		b.detail = dim(timeline.Number(ignored) + " ignored")
	}
	verdicts := widest(c.end.Ledger(), timeline.Effect.Verdict)
	labels := clamp(widest(c.end.Ledger(), effectLabel), 1, c.width-verdicts-len("x   "))
	b.row = func(i int) text.Line {
		e, mark := ledger.At(i), signs[tracer.Effect]
		if e.Times == 0 {
			mark = ignoredEffect
		} else if e.Times > 1 {
			mark = repeatedEffect
		}
		label := join(bare(timeline.Excerpt(e.Text, labels)), dim(effectKey(e))).Fit(labels)
		row := join(mark.with(""), bare(" "), label, text.In(mark.role, "  "+text.Fit(e.Verdict(), verdicts)))
		if when := dim("  " + effectTime(e)); row.Width()+when.Width() <= c.width {
			row = join(row, when)
		}
		return c.markRow(e.Index == c.Index, row)
	}
	return b
}

func effectLabel(e timeline.Effect) string { return e.Text + effectKey(e) }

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
	return fmt.Sprintf("%s: %s is %s", effectTime(e), e.Name(), e.Verdict())
}
