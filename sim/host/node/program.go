package node

import (
	"github.com/go-sourcemap/sourcemap"

	"reentry/sim/js"
	"reentry/sim/js/bundle"
)

// A program is a bundle that is ready to run.
type program struct {
	*bundle.Node
	sourceMap *sourcemap.Consumer

	// With [js.Options.Lines].
	breakpoints []probe
	insertions  map[int][]insertion // by line
}

// newProgram's error is a [*js.SyntaxError].
func newProgram(opts js.Options) (*program, error) {
	made, err := bundle.ForNode(opts)
	if err != nil {
		return nil, err
	}
	if made.IsEngine {
		return nil, &js.SyntaxError{Text: "an engine is tried on goja, and not in Node"}
	}
	b := &program{Node: made}
	if b.sourceMap, err = sourcemap.Parse("", made.SourceMap); err == nil && opts.Lines {
		b.placeProbes()
	}
	return b, err
}

func (b *program) isInngest() bool { return b.SDKs != nil && b.Interrupts == nil }

func (b *program) interrupts() []string {
	if b.isInngest() {
		return []string{park}
	}
	return b.Interrupts
}
