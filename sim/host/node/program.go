package node

import (
	"slices"

	"github.com/go-sourcemap/sourcemap"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
)

// A program is a bundle that is ready to run.
type program struct {
	*bundle.Node
	sourceMap *sourcemap.Consumer

	breakpoints []probe                // with [js.Options.Lines]
	insertions  map[int][]js.Insertion // by line, from left to right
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
	if b.sourceMap, err = sourcemap.Parse("", made.SourceMap); err != nil {
		return nil, err
	}
	if opts.Lines {
		b.probeStatements()
	}
	b.insertProbes()
	return b, nil
}

func (b *program) isInngest() bool { return b.SDKs != nil && b.Interrupts == nil }

func (b *program) interrupts() []string {
	if b.isInngest() {
		return []string{string(sim.Park)}
	}
	return b.Interrupts
}

// awaitsAt returns the awaits with the indexes that the runner has sent.
func (b *program) awaitsAt(indexes []int) (awaits []async.Await) {
	for i, await := range b.Awaits {
		if slices.Contains(indexes, i) {
			awaits = append(awaits, await)
		}
	}
	return awaits
}
