package timeline

import (
	"fmt"
	"strings"

	"reentry/tracer"
)

// An edition is the text that an imported file has from some event on.
type edition struct {
	at   int32
	text string
}

func (e edition) when() int32 { return e.at }

// takeSources sets aside the events that only carry a file's text. In Go that is
// the engine's, and in JavaScript the program imports it.
func (t *Timeline) takeSources() {
	stepped := int32(0)
	for _, e := range t.recorded.All() {
		switch {
		case e.Kind != tracer.Source:
			stepped++
		case t.JavaScript():
			t.imports[e.Text] = append(t.imports[e.Text], edition{stepped, e.Value})
		default:
			t.engine[e.Text] = e.Value
		}
	}
	if int(stepped) < t.recorded.Len() {
		t.trace = without(t.recorded, func(e tracer.Event) bool { return e.Kind == tracer.Source })
		t.trace.Summary = t.recorded.Summary
	}
}

// Source returns the program in force, which a deploy replaces.
func (s State) Source() (file, source string) {
	if at, deployed := s.t.byKind[tracer.Deploy].last(s.Index); deployed {
		deploy := s.t.trace.At(at)
		return deploy.Text, deploy.Value
	}
	return s.t.trace.Header.File, s.t.trace.Header.Source
}

// Code is where a run has got to, in the program or in a file that it imports.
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
	if editions := happened(s.t.imports[code.File], s.Index); code.File == "" {
		code.File, code.Source = s.Source()
	} else if len(editions) > 0 {
		code.Source = editions[len(editions)-1].text
	}
	return code
}

// Owns reports whether a frame is in the user's own files.
func (t *Timeline) Owns(f tracer.Frame) bool { return f.File == "" || t.JavaScript() && !Unwinds(f) }

// LineIn returns safe words such as "line 3" or, in an imported file, "line 3 of mail.ts".
func LineIn(file string, line int) string {
	if file == "" {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprintf("line %d of %s", line, Excerpt(strings.TrimPrefix(file, "./"), valueWidth))
}

func onLine(e tracer.Event) string {
	if e.Line <= 0 {
		return ""
	}
	return " on " + LineIn(e.File, e.Line)
}
