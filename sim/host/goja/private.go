package goja

import (
	"reflect"

	"github.com/dop251/goja"
)

// This file is all that reaches into goja's private fields. Should a version of
// goja move them, programs still run, and private_test.go fails.

// privateField returns an invalid Value if there is no such field. It is a
// variable so that a test can take the fields away.
var privateField = func(pointer reflect.Value, name string, kind reflect.Kind) reflect.Value {
	owner := reflect.Indirect(pointer)
	if owner.Kind() != reflect.Struct || owner.FieldByName(name).Kind() != kind {
		return reflect.Value{}
	}
	field := owner.FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// jobQueue returns goja's microtask queue, or nil. goja has no hook for a job
// being queued and runs some jobs with no hook at all, so the only way to show
// the queue as it is, is to take the jobs out and run them. Without it goja runs
// them itself, ahead of the host's microtasks, and they have no events.
func jobQueue(vm *goja.Runtime) (queue *[]func()) {
	if field := privateField(reflect.ValueOf(vm), "jobQueue", reflect.Slice); field.IsValid() {
		queue, _ = reflect.TypeAssert[*[]func()](field.Addr())
	}
	return queue
}

// forgetDeadFrames clears what goja leaves beyond the ends of its stacks. The
// collector would take those leftovers for references, and free less.
func forgetDeadFrames(vm *goja.Runtime) {
	machine := privateField(reflect.ValueOf(vm), "vm", reflect.Pointer)
	for _, name := range []string{"callStack", "tryStack", "iterStack", "refStack"} {
		if stack := privateField(machine, name, reflect.Slice); stack.IsValid() {
			stack.Slice(stack.Len(), stack.Cap()).Clear()
		}
	}
	values, top := privateField(machine, "stack", reflect.Slice), privateField(machine, "sp", reflect.Int)
	if values.IsValid() && top.IsValid() {
		values.Slice(min(int(top.Int()), values.Cap()), values.Cap()).Clear()
	}
}
