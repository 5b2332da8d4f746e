package goja

import (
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
	for _, name := range d.prog.Variables {
		_ = d.vm.Try(func() { // it may not have been reached
			if object, ok := d.vm.Get(name).(*goja.Object); ok {
				roots = append(roots, holder{d.prog.Names[name], object})
			}
		})
	}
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

// What a path calls the things that JavaScript cannot name.
const (
	closure   = "closure"
	suspended = "suspended function"
)

// A naming puts a path among Go's objects into JavaScript's words.
type naming struct {
	*host
	dump     *heap.Dump
	roots    map[heap.Address]holder
	promises map[heap.Address]string // of steps
	classes  map[heap.Address]string // by prototype
}

// addRoots returns the holders' addresses, and learns the classes among them.
func (n *naming) addRoots(holders []holder) (addresses []heap.Address) {
	for _, h := range holders {
		if address := heap.Of(h.object); n.roots[address].object == nil {
			n.roots[address], addresses = h, append(addresses, address)
		}
		n.addClass(h.name, h.object)
	}
	return addresses
}

func (n *naming) addClass(name string, constructor goja.Value) {
	if prototype, ok := n.helpers.OwnValue(constructor, "prototype").(*goja.Object); ok {
		n.classes[heap.Of(prototype)] = name
	}
}

func (n *naming) addBuiltInClasses() {
	for _, name := range []string{"Object", "Array", "Set", "Map", "WeakMap", "Promise", "Error"} {
		n.addClass(name, n.vm.Get(name))
	}
	functions, err := n.vm.RunString("[() => {}, async () => {}, function* () {}]")
	check(err)
	for _, function := range n.properties(functions.ToObject(n.vm)) {
		n.classes[heap.Of(function.object.Prototype())] = closure
	}
}

// names returns nil for no path. It leaves out the promise at the end.
func (n *naming) names(path []heap.Address) (names []string) {
	if len(path) == 0 {
		return nil
	}
	known := n.roots[path[0]]
	names = []string{known.name}
	add := func(name string) {
		last := len(names) - 1
		switch {
		case name == names[last] && (name == closure || name == suspended), name == "Promise" && names[last] == suspended:
		case name == closure && names[last] == suspended: // a then, and no await
			names[last] = closure
		default:
			names = append(names, name)
		}
	}
	for i, address := range path[:len(path)-1] {
		class := n.classOf(address)
		switch step, isStep := n.promises[address]; {
		case isStep:
			add(step)
			add(suspended)
		case class == "Promise" && n.isInsideStep(path, i):
		case class == "Promise":
			add(class)
			add(suspended)
		case class != "":
			known = n.propertyOnPath(known, path[i+1:])
			if known.object == nil || class != "Object" && class != closure {
				add(class)
			}
			if known.object != nil && class != "Array" {
				add("." + known.name)
			}
		}
	}
	return names
}

// isInsideStep reports whether the object at path[i] is the inside of a step's promise beside it.
func (n *naming) isInsideStep(path []heap.Address, i int) bool {
	return slices.ContainsFunc(path[max(i-1, 0):i+2], func(beside heap.Address) bool {
		return n.promises[beside] != "" && slices.Contains(n.dump.Pointees(beside), path[i])
	})
}

// classOf returns the class of the JavaScript object that this is the inside of, or "".
func (n *naming) classOf(inside heap.Address) string {
	for _, pointee := range n.dump.Pointees(inside) {
		if class := n.classes[pointee]; class != "" {
			return class
		}
	}
	return ""
}

// propertyOnPath returns the property of a known object that the path goes through.
func (n *naming) propertyOnPath(of holder, rest []heap.Address) holder {
	if of.object != nil {
		for _, property := range n.properties(of.object) {
			if slices.Contains(rest, heap.Of(property.object)) {
				return property
			}
		}
	}
	return holder{}
}

// properties returns those of an object's own that hold objects.
func (h *host) properties(object *goja.Object) (found []holder) {
	if builtInClass(object) == "Proxy" { // its traps would run
		return nil
	}
	for _, key := range object.Keys() {
		if value, ok := h.helpers.OwnValue(object, key).(*goja.Object); ok {
			found = append(found, holder{key, value})
		}
	}
	return found
}
