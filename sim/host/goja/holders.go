package goja

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"weak"

	"github.com/dop251/goja"

	"reentry/sim/internal/observe/heap"
	"reentry/tracer"
)

// A tracked promise is remembered without being kept.
type tracked struct {
	promise weak.Pointer[goja.Object]
	event   tracer.Event
}

// reportHolders records the path to each promise that survived the collection.
//
// The path is found among Go's objects, and goja makes about eight of those for
// each JavaScript object. Only the ones that have a name in JavaScript are reported.
func (d *driver) reportHolders() {
	var left []heap.Survivor
	n := naming{host: d.host, promises: map[heap.Address]string{}, classes: map[heap.Address]string{}}
	for _, t := range d.tracked {
		if promise := heap.Of(t.promise.Value()); promise != 0 {
			left = append(left, heap.Survivor{Address: promise, Event: t.event})
			n.promises[promise] = heap.Name(t.event.Step)
		}
	}
	heap.TellHolders(d.recorder, left, func(dump *heap.Dump, promises []heap.Address) func(heap.Address) ([]string, int) {
		n.dump, n.roots = dump, map[heap.Address]holder{}
		var paths map[heap.Address]heap.Path
		_ = d.vm.Try(func() { // a program that has broken its own globals gets no paths
			n.addBuiltInClasses()
			groups := [][]heap.Address{n.addRoots(d.holders()), n.addRoots([]holder{{"process", d.node}})}
			// Every object leads to these, and they lead to everything.
			hubs := append(slices.Collect(maps.Keys(n.classes)), heap.Of(d.vm), heap.Of(d.vm.GlobalObject()), heap.Of(d.host), heap.Of(d))
			paths = dump.From(groups, hubs, promises)
		})
		return func(promise heap.Address) (names []string, _ int) {
			_ = d.vm.Try(func() { names = n.names(paths[promise].Objects) })
			return names, 0
		}
	})
}

// A holder is an object that the program can reach by a name.
type holder struct {
	name   string
	object *goja.Object
}

// holders returns the program's roots: its variables, its globals and its timers.
func (d *driver) holders() (roots []holder) {
	for name, written := range d.prog.variables {
		_ = d.vm.Try(func() { // it may not have been reached
			if object, ok := d.vm.Get(name).(*goja.Object); ok {
				roots = append(roots, holder{written, object})
			}
		})
	}
	slices.SortFunc(roots, func(a, b holder) int { return cmp.Compare(a.name, b.name) })
	for _, global := range d.properties(d.vm.GlobalObject()) {
		if global.object != d.vm.GlobalObject() {
			roots = append(roots, holder{"globalThis." + global.name, global.object})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.timers.live)) {
		t := d.timers.live[id]
		roots = append(roots, holder{fmt.Sprintf("%s on line %d", t.text, t.line), t.callback})
	}
	return append(roots, holder{"workflow", d.workflow.ToObject(d.vm)})
}
