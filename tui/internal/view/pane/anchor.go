package pane

import (
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
)

// anchorCode marks where the event's move starts and ends in the rows of a listing.
func (c scene) anchorCode(l *listing, draw func(int) text.Line) func(int) text.Line {
	return func(i int) text.Line {
		row, line, kind := draw(i), l.rows[i].line, c.Event.Kind
		own := l.rows[i].first && line == c.Event.Line
		switch {
		case kind == tracer.Enter && i == l.starts[l.entry]:
			return row.Fit(c.width).Anchor(text.Target)
		case kind == tracer.Enter && line > l.entry && line <= c.timeline.At(c.Index-1).Code().Line:
			return row.Fit(c.width).Anchor(text.Origin) // the whole way, as its end may be out of view
		case kind == tracer.MemoHit && own:
			return anchorParts(row, c.margin(l), text.NoAnchor, text.Target)
		case kind == tracer.Parked && own:
			return anchorParts(row, c.gutter(), text.Target, text.Origin)
		}
		return row
	}
}

// anchorParts gives one anchor to the cells of a row before a column, and another to the rest.
func anchorParts(row text.Line, column int, before, after text.Anchor) text.Line {
	return slices.Concat(row.Cut(0, column).Anchor(before), row.Cut(column, row.Width()).Anchor(after))
}

// originIf makes part of a row the start of the event's move, if the event is of a kind and about that part.
func (c scene) originIf(kind tracer.Kind, about bool, part text.Line) text.Line {
	if c.Event.Kind != kind || !about {
		return part
	}
	return part.Anchor(text.Origin)
}
