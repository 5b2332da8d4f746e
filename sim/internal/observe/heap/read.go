package heap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// The format is debug.WriteHeapDump's, which https://go.dev/wiki/heapdump15-through-heapdump17 describes.
const header = "go1.7 heap dump\n"

const (
	endRecord       = 0
	objectRecord    = 1
	goroutineRecord = 4
	frameRecord     = 5
	dataRecord      = 12
	bssRecord       = 13
	profileRecord   = 16
)

// skipped lists the fields of the records that contain no references:
// n for a number, and s for a string.
var skipped = map[uint64]string{
	2: "sn", 3: "nnsn", 6: "nnnnssn", 7: "nnnnn", 8: "nn", 9: "nnn", 10: strings.Repeat("n", 24+256+1),
	11: "nnnnn", 14: "nnnnnnn", 15: "nnnnnn", 17: "nn",
}

var errFormat = errors.New("this version of Go writes its heap in a form that reentry cannot read")

// A reader reads the fields of a dump. Past the end or after an error, it returns zeros.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.failed = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) text() (text []byte) {
	if size := r.number(); size <= uint64(len(r.rest)) {
		text, r.rest = r.rest[:size], r.rest[size:]
		return text
	}
	r.rest, r.failed = nil, true
	return nil
}

func (r *reader) skip(fields string) {
	for _, field := range fields {
		if field == 's' {
			r.text()
		} else {
			r.number()
		}
	}
}

// layout reads a list of pointer offsets, which is decoded later if needed.
func (r *reader) layout() []byte {
	start := r.rest
	for r.number() != 0 {
		r.number()
	}
	return start[:len(start)-len(r.rest)]
}

func parse(data []byte) (*Dump, error) {
	data, known := bytes.CutPrefix(data, []byte(header))
	r, d := reader{rest: data, failed: !known}, &Dump{}
	top := new(Root) // the goroutine whose frames follow, innermost first
	for !r.failed {
		switch kind := r.number(); kind {
		case endRecord:
			slices.SortFunc(d.objects, func(a, b block) int { return cmp.Compare(a.address, b.address) })
			if !r.failed {
				return d, nil
			}
		case objectRecord:
			d.objects = append(d.objects, block{Address(r.number()), r.text(), r.layout()})
		case dataRecord, bssRecord:
			d.globals = append(d.globals, root{new(Root), 0, block{Address(r.number()), r.text(), r.layout()}})
		case goroutineRecord:
			r.skip("nn")
			top = &Root{Goroutine: int(r.number())}
			r.skip("nnnnnsnnnn")
		case frameRecord:
			r.skip("nnn")
			contents := r.text()
			r.skip("n")
			top.Stack = append(top.Stack, uintptr(r.number()))
			r.skip("ns")
			d.stacks = append(d.stacks, root{top, len(top.Stack) - 1, block{0, contents, r.layout()}})
		case profileRecord:
			r.skip("nn")
			for range r.number() {
				r.skip("ssn")
			}
			r.skip("nn")
		default:
			fields, known := skipped[kind]
			r.skip(fields)
			r.failed = r.failed || !known
		}
	}
	return nil, errFormat
}
