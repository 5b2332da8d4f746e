package js

import "reentry/tracer"

type warning struct {
	code string
	line int
}

// warn records a warning about s, once for each line.
func (d *driver) warn(code string, s *step, text string) {
	if d.warned[warning{code, s.line}] {
		return
	}
	d.warned[warning{code, s.line}] = true
	e := s.event(tracer.Warning)
	e.Code, e.Text = code, text
	d.emit(e)
}
