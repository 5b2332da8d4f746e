package node

import (
	"github.com/evanw/esbuild/pkg/api"

	"reentry/sim/internal/outline"
	"reentry/sim/js"
)

// Outline returns the steps that a program's workflow, or its Inngest function with
// that ID, can reach. It runs nothing, and serves a program for goja too.
func Outline(opts js.Options, function string) (*outline.Outline, error) {
	b := newBuilder(opts)
	built := b.build(api.FormatESModule, map[string]bool{"async-generator": false, "for-await": false})
	if len(built.Errors) > 0 {
		return nil, b.explain(built.Errors[0])
	}
	code, sourceMap := outputOf(built)
	return js.OutlineBundle(code, sourceMap, b.source, function)
}
