package node

import (
	"path/filepath"
	"slices"
	"strings"

	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/tracer"
)

// watchLines makes the runner report each of the user's statements.
func (h *host) watchLines() {
	if h.opts.Lines {
		h.call("lines", map[string]any{"breakpoints": h.program.breakpoints, "most": wire.MostLined}, nil)
	}
}

// isWritten distinguishes the user's statements from those that esbuild adds, which
// have no mapping of their own.
func (b *program) isWritten(s js.Statement) bool {
	file, line, column := b.written(s.Line, s.Column)
	_, lineBefore, columnBefore := b.written(s.Line, 0)
	return line != 0 && filepath.Ext(file) != ".json" && (line != lineBefore || column != columnBefore)
}

// namesDefault reports whether a variable is the one that esbuild adds for the file's default export.
func (b *program) namesDefault(name string) bool {
	return strings.HasSuffix(name, "_default") && !strings.Contains(b.sourceMap.SourceContent(filepath.Base(b.Entry)), name) &&
		strings.Contains(b.Code, name+" as default")
}

type lineMessage struct {
	origin
	Statement int
	Values    []*string // nil for a variable that is not to be shown
}

func (h *host) serveLines() {
	on(h, "tooLong", func(struct{}) { h.emit(wire.TooLongForLines()) })
	on(h, "line", func(m lineMessage) {
		s, at, e := h.program.Statements[m.Statement], h.locate(m.Stack), m.event(tracer.Line)
		if len(at.Frames) == 0 {
			return
		}
		at.File, at.Line, _ = h.program.written(s.Line, s.Column)
		at.Frames = slices.Clone(at.Frames)
		at.Frames[0].Line = at.Line
		e.Step, e.Repeat, e.Text, e.Count = m.Step, m.Repeat, at.Frames[0].Func, len(at.Frames)
		e.Inside = &tracer.Inside{Vars: tracer.Vars{}}
		for i, value := range m.Values {
			if name := h.program.Names[s.Variables[i]]; value != nil && !h.program.namesDefault(name) {
				e.Inside.Vars = append(e.Inside.Vars, tracer.Var{Name: name, Value: *value})
			}
		}
		h.EmitAt(at.Place, e)
	})
}
