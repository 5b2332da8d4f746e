package js

import (
	"reflect"

	"github.com/dop251/goja"
)

// This file is all that reaches into goja's private fields. Any test of the
// package fails if a new version of goja moves them.

// jobQueue returns goja's microtask queue. goja has no hook for a job being
// queued and runs some jobs with no hook at all, so the only way to show the
// queue as it is, is to take the jobs out and run them.
func jobQueue(vm *goja.Runtime) *[]func() {
	queue, _ := reflect.TypeAssert[*[]func()](privateField(reflect.ValueOf(vm), "jobQueue").Addr())
	return queue
}

// forgetDeadFrames clears what goja leaves beyond the ends of its stacks. The
// collector would take those leftovers for references.
func forgetDeadFrames(vm *goja.Runtime) {
	machine := privateField(reflect.ValueOf(vm), "vm")
	for _, name := range []string{"callStack", "tryStack", "iterStack", "refStack"} {
		stack := privateField(machine, name)
		stack.Slice(stack.Len(), stack.Cap()).Clear()
	}
	values := privateField(machine, "stack")
	top := int(privateField(machine, "sp").Int())
	values.Slice(min(top, values.Cap()), values.Cap()).Clear()
}

func privateField(pointer reflect.Value, name string) reflect.Value {
	field := pointer.Elem().FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
