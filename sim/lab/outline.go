package lab

import (
	"reentry/sim/internal/outline"
	"reentry/sim/js/bundle"
)

// Outline returns the steps that the source of the spec's workflow has.
func (s Spec) Outline() (*outline.Outline, error) {
	p := s.Program.cleaned()
	if p.language() == "js" {
		return bundle.Outline(p.forJS(), s.Function)
	}
	file, err := checkGo(p)
	if err != nil {
		return nil, err
	}
	return file.Outline(), nil
}
