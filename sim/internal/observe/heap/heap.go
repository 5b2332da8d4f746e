// Package heap finds what keeps an object alive, from the runtime's dump of the heap.
package heap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"runtime/metrics"
	"slices"
	"sort"
	"strconv"
	"strings"

	"reentry/tracer"
)

// MostBytes is the largest heap that is read. A dump has every object's contents.
const MostBytes = 64 << 20

// An Address identifies an object without keeping it alive. Go's collector never
// moves objects, so it is valid until the object is freed.
type Address uintptr

// Of returns the address of what p points to.
func Of[T any](p *T) Address { return Address(reflect.ValueOf(p).Pointer()) }

// A Dump is the heap at one moment.
type Dump struct {
	objects []block // by address
	stacks  []root  // a frame each
	globals []root
}

// A block is an object, a frame or all the globals.
type block struct {
	address  Address
	contents []byte
	layout   []byte
}

// A Root is where the collector starts: a frame of a goroutine, or else a global.
type Root struct {
	Goroutine int
	Stack     []uintptr // the frame's program counter, then its callers'
}

// A root is a block that the collector starts from.
type root struct {
	whole *Root // with its goroutine's whole stack
	depth int
	block
}

// Read stops the world and dumps the heap. Run a collection first, or the dump includes garbage.
func Read() (*Dump, error) {
	sample := [1]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample[:])
	if size := sample[0].Value.Uint64(); size > MostBytes {
		return nil, fmt.Errorf("the heap has %d MB, and none above %d MB is read", size>>20, MostBytes>>20)
	}
	data, err := writeDump()
	if err != nil {
		return nil, err
	}
	return parse(data)
}

const wordSize = strconv.IntSize / 8

func (b block) word(offset uint64) Address {
	switch {
	case offset+wordSize > uint64(len(b.contents)):
		return 0
	case wordSize == 4:
		return Address(binary.NativeEndian.Uint32(b.contents[offset:]))
	}
	return Address(binary.NativeEndian.Uint64(b.contents[offset:]))
}

// find returns the object that has the address in it, or the zero block.
func (d *Dump) find(a Address) block {
	i := sort.Search(len(d.objects), func(i int) bool { return d.objects[i].address > a }) - 1
	if i < 0 || a >= d.objects[i].address+Address(len(d.objects[i].contents)) {
		return block{}
	}
	return d.objects[i]
}

func (d *Dump) pointees(b block) (found []Address) {
	for r := (reader{rest: b.layout}); r.number() != 0; {
		if object := d.find(b.word(r.number())); object.address != 0 {
			found = append(found, object.address)
		}
	}
	return found
}

// Pointees returns the objects that the one at a points into.
func (d *Dump) Pointees(a Address) []Address { return d.pointees(d.find(a)) }

// PointingTo returns the objects that point into the one at a.
func (d *Dump) PointingTo(a Address) (found []Address) {
	target := d.find(a).address
	for _, object := range d.objects {
		if slices.Contains(d.pointees(object), target) {
			found = append(found, object.address)
		}
	}
	return found
}

// FirstWord returns the first word of the object at a. In a closure, that is the address of its code.
func (d *Dump) FirstWord(a Address) uintptr { return uintptr(d.find(a).word(0)) }

// A Path is a chain of objects, each of which points to the next.
type Path struct {
	Root    Root // zero if it starts at a global, or came from [Dump.From]
	Objects []Address
}

// FromRoots returns a shortest path to each target that can be reached: from a
// goroutine if there is one, and else from a global.
func (d *Dump) FromRoots(targets []Address) map[Address]Path {
	groups, rootOf := make([][]Address, 2), map[Address]Root{}
	for group, roots := range [][]root{d.stacks, d.globals} {
		for _, r := range roots {
			for _, object := range d.pointees(r.block) {
				if _, known := rootOf[object]; !known {
					groups[group], rootOf[object] = append(groups[group], object), Root{r.whole.Goroutine, r.whole.Stack[r.depth:]}
				}
			}
		}
	}
	paths := d.From(groups, nil, targets)
	for target, path := range paths {
		paths[target] = Path{rootOf[path.Objects[0]], path.Objects}
	}
	return paths
}

// From searches breadth first from the given objects, one group at a
// time, and never passes through an object in avoid.
func (d *Dump) From(groups [][]Address, avoid, targets []Address) map[Address]Path {
	cameFrom, wanted, paths := map[Address]Address{0: 0}, map[Address]Address{}, map[Address]Path{}
	for _, a := range avoid {
		cameFrom[d.find(a).address] = 0
	}
	for _, target := range targets {
		wanted[d.find(target).address] = target
	}
	var queue []Address
	reach := func(object, from Address) {
		if _, seen := cameFrom[object]; seen {
			return
		}
		cameFrom[object], queue = from, append(queue, object)
		if target, isWanted := wanted[object]; isWanted {
			var chain []Address
			for ; object != 0; object = cameFrom[object] {
				chain = append(chain, object)
			}
			slices.Reverse(chain)
			paths[target] = Path{Objects: chain}
		}
	}
	for _, group := range groups {
		for _, a := range group {
			reach(d.find(a).address, 0)
		}
		for ; len(queue) > 0 && len(paths) < len(wanted); queue = queue[1:] {
			for _, object := range d.Pointees(queue[0]) {
				reach(object, queue[0])
			}
		}
	}
	return paths
}

// MostHeld is how many promises get a path.
const MostHeld = 2000

// A Survivor is a promise that survived a collection, and the event that reports it.
type Survivor struct {
	Address Address
	Event   tracer.Event
}

// Name is how a path names the promise of a step.
func Name(step string) string { return fmt.Sprintf("promise %q", step) }

// A Namer names what holds a promise, from the root on. It returns nil if there is no path.
type Namer = func(promise Address) (names []string, goroutine int)

// TellHolders reads the heap, and records what holds each survivor.
func TellHolders(recorder *tracer.Recorder, left []Survivor, search func(dump *Dump, promises []Address) Namer) {
	Report(recorder.Emit, left, func(promises []Address) (Namer, error) {
		dump, err := Read()
		if err != nil {
			return nil, err
		}
		return search(dump, promises), nil
	})
}

// Report records the paths that search finds, in Go's heap or in another, and what was left out.
func Report(emit func(tracer.Event), left []Survivor, search func([]Address) (Namer, error)) {
	if len(left) == 0 {
		return
	}
	skipped := func(count int, why string) {
		if count > 0 {
			emit(tracer.Event{Kind: tracer.HeapSkipped, Run: tracer.NoRun, Count: count, Text: why})
		}
	}
	shown := left[:min(len(left), MostHeld)]
	promises := make([]Address, len(shown))
	for i, s := range shown {
		promises[i] = s.Address
	}
	holdersOf, err := search(promises)
	if err != nil {
		skipped(len(left), err.Error())
		return
	}
	lost := 0
	for _, s := range shown {
		names, goroutine := holdersOf(s.Address)
		if len(names) == 0 {
			lost++
			continue
		}
		s.Event.Goroutine, s.Event.Inside = goroutine, &tracer.Inside{Path: append(names, Name(s.Event.Step))}
		emit(s.Event)
	}
	skipped(lost, "the dump of the heap shows no path from the program")
	skipped(len(left)-len(shown), fmt.Sprintf("only the first %d are followed", MostHeld))
}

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
