package goja

import (
	"slices"

	"github.com/dop251/goja"

	"reentry/sim/internal/observe/heap"
)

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
	if object, ok := constructor.(*goja.Object); ok {
		if prototype := n.property(object, "prototype"); prototype != nil {
			n.classes[heap.Of(prototype)] = name
		}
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
	if isProxy(object) { // its traps would run
		return nil
	}
	for _, key := range object.Keys() {
		if value := h.property(object, key); value != nil {
			found = append(found, holder{key, value})
		}
	}
	return found
}

// property calls no getter, and returns nil for all but an object.
func (h *host) property(object *goja.Object, key string) (value *goja.Object) {
	describe := h.vm.Get("Object").ToObject(h.vm).Get("getOwnPropertyDescriptor")
	if descriptor, ok := h.call(describe, object, h.vm.ToValue(key)).(*goja.Object); ok {
		value, _ = descriptor.Get("value").(*goja.Object)
	}
	return value
}
