// Package heap finds what keeps an object alive, from the runtime's dump of the heap.
package heap

import (
	"encoding/binary"
	"fmt"
	"iter"
	"reflect"
	"runtime/metrics"
	"slices"
	"sort"
	"strconv"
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

type root struct {
	Root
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

// find returns the index of the object that has the address in it, or -1.
func (d *Dump) find(a Address) int {
	i := sort.Search(len(d.objects), func(i int) bool { return d.objects[i].address > a }) - 1
	if i < 0 || a >= d.objects[i].address+Address(len(d.objects[i].contents)) {
		return -1
	}
	return i
}

// pointees yields the index of each object that b points into.
func (d *Dump) pointees(b block) iter.Seq[int] {
	return func(yield func(int) bool) {
		for r := (reader{rest: b.layout}); r.number() != 0; {
			if i := d.find(b.word(r.number())); i >= 0 && !yield(i) {
				return
			}
		}
	}
}

// Pointees returns the objects that the one at a points into.
func (d *Dump) Pointees(a Address) (found []Address) {
	if i := d.find(a); i >= 0 {
		for pointee := range d.pointees(d.objects[i]) {
			found = append(found, d.objects[pointee].address)
		}
	}
	return found
}

// PointingTo returns the objects that point into the one at a.
func (d *Dump) PointingTo(a Address) (found []Address) {
	target := d.find(a)
	for _, object := range d.objects {
		if slices.Contains(slices.Collect(d.pointees(object)), target) {
			found = append(found, object.address)
		}
	}
	return found
}

// FirstWord returns the first word of the object at a. In a closure, that is the address of its code.
func (d *Dump) FirstWord(a Address) uintptr {
	if i := d.find(a); i >= 0 {
		return uintptr(d.objects[i].word(0))
	}
	return 0
}

// A Path is a chain of objects, each of which points to the next.
type Path struct {
	Root    Root // zero if it starts at a global, or came from [Dump.From]
	Objects []Address
}

// FromRoots returns a shortest path to each target that can be reached: from a
// goroutine if there is one, and else from a global.
func (d *Dump) FromRoots(targets []Address) map[Address]Path {
	s := d.newSearch(targets)
	for _, roots := range [][]root{d.stacks, d.globals} {
		for _, r := range roots {
			for object := range d.pointees(r.block) {
				s.start(object, r.Root)
			}
		}
		s.run()
	}
	return s.paths
}

// From is like [Dump.FromRoots], but starts at the given objects, one group at a
// time, and never passes through an object in avoid.
func (d *Dump) From(groups [][]Address, avoid, targets []Address) map[Address]Path {
	s := d.newSearch(targets)
	for _, a := range avoid {
		s.cameFrom[d.find(a)] = noObject
	}
	for _, group := range groups {
		for _, a := range group {
			s.start(d.find(a), Root{})
		}
		s.run()
	}
	return s.paths
}

const noObject = -1

// A search goes breadth first, by the indexes of objects.
type search struct {
	dump     *Dump
	wanted   map[int]Address
	cameFrom map[int]int
	roots    map[int]Root
	queue    []int
	paths    map[Address]Path
}

func (d *Dump) newSearch(targets []Address) *search {
	s := &search{dump: d, wanted: map[int]Address{}, cameFrom: map[int]int{noObject: noObject}, roots: map[int]Root{}, paths: map[Address]Path{}}
	for _, target := range targets {
		s.wanted[d.find(target)] = target
	}
	delete(s.wanted, noObject)
	return s
}

func (s *search) start(object int, r Root) {
	if _, seen := s.cameFrom[object]; !seen {
		s.roots[object] = r
		s.reach(object, noObject)
	}
}

func (s *search) run() {
	for ; len(s.queue) > 0 && len(s.paths) < len(s.wanted); s.queue = s.queue[1:] {
		for object := range s.dump.pointees(s.dump.objects[s.queue[0]]) {
			if _, seen := s.cameFrom[object]; !seen {
				s.reach(object, s.queue[0])
			}
		}
	}
}

func (s *search) reach(object, from int) {
	s.cameFrom[object], s.queue = from, append(s.queue, object)
	if target, wanted := s.wanted[object]; wanted {
		var path Path
		for ; object != noObject; object = s.cameFrom[object] {
			path.Objects, path.Root = append(path.Objects, s.dump.objects[object].address), s.roots[object]
		}
		slices.Reverse(path.Objects)
		s.paths[target] = path
	}
}
