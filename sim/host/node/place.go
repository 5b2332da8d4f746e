package node

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dop251/goja/file"

	"reentry/sim/internal/async"
	"reentry/tracer"
	"reentry/tracer/textfile"
)

// A place is where a stack is in the user's own files.
type place struct {
	async.Place
	inFinally bool
}

var (
	programFrame = regexp.MustCompile(`(?m)^ +at (async )?(?:(?:new )?(\S+).* \()?reentry:program:(\d+):(\d+)\)?$`)
	runnerFrame  = regexp.MustCompile(`\n +at .*reentry:(runner|steps).*`)
	programPlace = regexp.MustCompile(`reentry:program:(\d+):(\d+)`)
)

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

func (b *program) textOf(file string) string { return textfile.Clean(b.sourceMap.SourceContent(file)) }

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
