package timeline

import (
	"fmt"
	"strings"

	"reentry/tracer"
)

// A fileVersion is the text that an imported file has from some event on.
type fileVersion struct {
	since
	text string
}

// Source returns the current program, which a deploy replaces.
func (s State) Source() (file, source string) {
	if at, deployed := s.t.byKind[tracer.Deploy].last(s.Index); deployed {
		deploy := s.t.trace.At(at)
		return deploy.Text, deploy.Value
	}
	return s.t.trace.Header.File, s.t.trace.Header.Source
}

// Code is a run's current position, in the program or in a file that it imports.
type Code struct {
	File, Source string
	Imported     string // File again if it is not the program, as [tracer.Event] names it
	Line         int    // 0 at the top of a run
}

// Code returns the place of the latest event that had one, since the last entry or deploy.
func (s State) Code() Code {
	located := s.Event
	if located.Kind == tracer.Enter {
		located = tracer.Event{}
	} else if located.Line <= 0 {
		first, _ := s.t.lineless.last(s.Index)
		if deploy, _ := s.t.byKind[tracer.Deploy].last(s.Index); first > max(deploy, 0) {
			located = s.t.trace.At(first - 1)
		}
	}
	code := Code{File: located.File, Imported: located.File, Line: located.Line}
	if code.File == "" {
		code.File, code.Source = s.Source()
	} else {
		code.Source = latest(s.t.imports[code.File], s.Index).text
	}
	return code
}

// Owns reports whether a frame is in the user's own files.
func (t *Timeline) Owns(f tracer.Frame) bool { return f.File == "" || t.JavaScript() && !Unwinds(f) }

// LineIn returns safe text such as "line 3" or, in an imported file, "line 3 of mail.ts".
func LineIn(file string, line int) string {
	if file == "" {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprintf("line %d of %s", line, Excerpt(strings.TrimPrefix(file, "./"), valueWidth))
}
