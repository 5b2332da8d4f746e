package goja

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"
)

// How much of a value is shown.
const (
	briefRunes   = 80
	briefItems   = 8
	previewDepth = 3
)

// A previewer turns values into short text, and runs none of the program's code
// to do so: no getter, trap or toString, and no built-in that it has replaced.
type previewer struct {
	*host
	describe    goja.Value                  // Object.getOwnPropertyDescriptor
	collections map[*goja.Object]collection // by prototype
}

// A collection is how to read a Map or a Set.
type collection struct {
	size, entries, next goja.Value
	keyed               bool
}

// newPreviewer must be called before the program runs.
func newPreviewer(h *host) previewer {
	b := previewer{h, h.vm.Get("Object").ToObject(h.vm).Get("getOwnPropertyDescriptor"), map[*goja.Object]collection{}}
	for _, class := range []string{"Map", "Set"} {
		empty, err := h.vm.New(h.vm.Get(class))
		check(err)
		entries := empty.Get("entries")
		b.collections[empty.Prototype()] = collection{
			size:    h.call(b.describe, empty.Prototype(), h.vm.ToValue("size")).ToObject(h.vm).Get("get"),
			entries: entries, next: h.callOn(empty, entries).ToObject(h.vm).Get("next"), keyed: class == "Map",
		}
	}
	return b
}

func (b previewer) preview(v goja.Value) string {
	text := "…"
	_ = b.vm.Try(func() { text = b.show(v, previewDepth) }) // such as an object that only inherits from a Map
	if runes := []rune(text); len(runes) > briefRunes {
		return string(runes[:briefRunes-1]) + "…"
	}
	return text
}

func (b previewer) show(v goja.Value, depth int) string {
	switch v := v.(type) {
	case nil:
		return "(getter)"
	case *goja.Object:
		return b.object(v, depth-1)
	case *goja.Symbol:
		return "Symbol(" + v.String() + ")"
	case goja.String:
		return strconv.Quote(v.Substring(0, min(v.Length(), briefRunes)).String())
	}
	switch n := v.Export().(type) {
	case *big.Int:
		return n.String() + "n"
	case float64:
		if n == 0 && math.Signbit(n) {
			return "-0"
		}
	}
	return v.String()
}

func (b previewer) object(o *goja.Object, depth int) string {
	if isProxy(o) {
		return "Proxy"
	}
	if _, ok := goja.AssertFunction(o); ok {
		return strings.TrimSpace("function " + b.text(o, "name"))
	}
	class, items := b.classOf(o)
	switch promise := asPromise(o); {
	case promise != nil && promise.State() == goja.PromiseStatePending:
		return "Promise {pending}"
	case promise != nil:
		state := map[goja.PromiseState]string{goja.PromiseStateRejected: "rejected: "}[promise.State()]
		return "Promise {" + listed(1, depth, func(int) string { return state + b.show(promise.Result(), depth) }) + "}"
	case o.ClassName() == "Error":
		return strings.TrimSuffix(cmp.Or(b.text(o, "name"), class)+": "+b.text(o, "message"), ": ")
	case o.ClassName() == "Date":
		if date, ok := o.Export().(time.Time); ok {
			return date.UTC().Format("2006-01-02T15:04:05.000Z")
		}
		return "Invalid Date"
	case items != nil:
		iterator := b.callOn(o, items.entries)
		return class + " {" + listed(int(b.callOn(o, items.size).ToInteger()), depth, func(int) string {
			entry := elements(b.callOn(iterator, items.next).ToObject(b.vm).Get("value").ToObject(b.vm))
			if items.keyed {
				return b.show(entry[0], depth) + " => " + b.show(entry[1], depth)
			}
			return b.show(entry[0], depth)
		}) + "}"
	case o.ClassName() == "Array":
		return "[" + listed(int(o.Get("length").ToInteger()), depth, func(i int) string { return b.show(b.own(o, strconv.Itoa(i)), depth) }) + "]"
	case o.ClassName() != "Object" || o.ExportType().Kind() == reflect.Slice: // a typed array has a key for each byte
		return cmp.Or(class, o.ClassName())
	}
	keys := o.Keys()
	fields := listed(len(keys), depth, func(i int) string { return keys[i] + ": " + b.show(b.own(o, keys[i]), depth) })
	return strings.TrimPrefix(cmp.Or(class, "Object")+" {", "Object ") + fields + "}"
}

// listed shows the first few of count items.
func listed(count, depth int, item func(int) string) string {
	if depth < 0 && count > 0 {
		return "…"
	}
	var shown []string
	for length := 0; len(shown) < min(count, briefItems) && length < briefRunes; {
		shown = append(shown, item(len(shown)))
		length += len(shown[len(shown)-1])
	}
	if len(shown) < count {
		shown = append(shown, fmt.Sprintf("… %d more", count-len(shown)))
	}
	return strings.Join(shown, ", ")
}

// classOf returns the name of an object's class, and its collection if it is one.
func (b previewer) classOf(o *goja.Object) (name string, items *collection) {
	for link := o.Prototype(); link != nil && !isProxy(link); link = link.Prototype() {
		if constructor, ok := b.own(link, "constructor").(*goja.Object); ok && name == "" {
			name = b.text(constructor, "name")
		}
		if c, ok := b.collections[link]; ok {
			return name, &c
		}
	}
	return name, nil
}

// own returns the value of an object's own property, or nil if reading it would run code.
func (b previewer) own(o *goja.Object, key string) goja.Value {
	if isProxy(o) {
		return nil
	}
	descriptor, ok := b.call(b.describe, o, b.vm.ToValue(key)).(*goja.Object)
	switch {
	case !ok:
		return goja.Undefined()
	case slices.Contains(descriptor.Keys(), "value"):
		return descriptor.Get("value")
	}
	return nil
}

// text returns an own property that is a string, and otherwise "".
func (b previewer) text(o *goja.Object, key string) string {
	if s, ok := b.own(o, key).(goja.String); ok {
		return s.String()
	}
	return ""
}

func isProxy(o *goja.Object) bool { return o.ExportType() == reflect.TypeFor[goja.Proxy]() }
