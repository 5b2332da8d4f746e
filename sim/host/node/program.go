package node

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/file"
	"github.com/go-sourcemap/sourcemap"

	"reentry/sim"
	"reentry/sim/internal/async"
	"reentry/sim/js"
	"reentry/sim/js/bundle"
	"reentry/tracer"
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

// A place is where a stack is in the user's own files.
type place struct {
	async.Place
	inFinally bool
	helpers   int // how many of the innermost frames are in helper functions
}

var (
	programFrame = regexp.MustCompile(`(?m)^ +at (async )?(?:(?:new )?(\S+).* \()?reentry:program:(\d+):(\d+)\)?$`)
	runnerFrame  = regexp.MustCompile(`\n +at .*reentry:(runner|steps).*`)
	programPlace = regexp.MustCompile(`reentry:program:(\d+):(\d+)`)
)

// Locate returns where a stack is in the user's own files.
func (h *host) Locate(stack string) async.Place { return h.locate(stack).Place }

// locate reads a stack as V8 writes it. A replay asks about the same few again and again.
func (h *host) locate(stack string) place {
	at, known := h.places[stack]
	if known {
		return at
	}
	for _, match := range programFrame.FindAllStringSubmatch(stack, -1) {
		line, column := h.program.unprobed(number(match[3]), number(match[4]))
		frame := tracer.Frame{Func: h.program.functionName(match[2], line, column)}
		if frame.File, frame.Line, _ = h.program.written(line, column); frame.Line == 0 {
			continue
		}
		if match[1] != "" {
			frame.State = "await"
		}
		if at.helpers == len(at.Frames) && h.program.Helpers.Has(file.Position{Line: line, Column: column}) {
			at.helpers++
		}
		at.Frames, at.inFinally = append(at.Frames, frame), at.inFinally || h.program.Finallies.Has(file.Position{Line: line, Column: column})
	}
	if len(at.Frames) > 0 {
		at.File, at.Line = at.Frames[0].File, at.Frames[0].Line
	}
	h.places[stack] = at
	return at
}

// rewritten maps any stack in text to positions in the user's own files.
func (h *host) rewritten(text string) string {
	if !strings.Contains(text, "reentry:") {
		return text
	}
	return programPlace.ReplaceAllStringFunc(runnerFrame.ReplaceAllString(text, ""), func(at string) string {
		match := programPlace.FindStringSubmatch(at)
		file, line, column := h.program.written(h.program.unprobed(number(match[1]), number(match[2])))
		return fmt.Sprintf("%s:%d:%d", cmp.Or(file, h.opts.File), line, column)
	})
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // too many give the largest
	return n
}

// written returns where the user wrote what is at a position in the bundle, all from 1.
func (b *program) written(line, column int) (file string, _, _ int) {
	file, _, line, column, ok := b.sourceMap.Source(line, column-1)
	if !ok {
		return "", 0, 0
	}
	if file == filepath.Base(b.Entry) {
		file = ""
	}
	return file, line, column
}

func (b *program) functionName(called string, line, column int) string {
	name := called[strings.LastIndex(called, ".")+1:]
	switch {
	case !b.Functions.Has(file.Position{Line: line, Column: column}):
		return "(top level)"
	case name == "" || name == "<anonymous>" || strings.HasSuffix(name, "_default"): // as esbuild names a default export
		return "(anonymous)"
	}
	return cmp.Or(b.Names[name], name)
}

// namesDefault reports whether a variable is the one that esbuild adds for the file's default export.
func (b *program) namesDefault(name string) bool {
	return strings.HasSuffix(name, "_default") && !strings.Contains(b.sourceMap.SourceContent(filepath.Base(b.Entry)), name) &&
		strings.Contains(b.Code, name+" as default")
}
