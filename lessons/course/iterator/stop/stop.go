package stop

import (
	"fmt"
	"iter"
)

func Main() {
	next, stop := iter.Pull(steps)
	id, _ := next()
	fmt.Println("driver: got", id)
	stop()
}

func steps(yield func(string) bool) {
	yield("fetch")
	fmt.Println("workflow: past fetch")
	yield("process")
	fmt.Println("workflow: past process")
}
