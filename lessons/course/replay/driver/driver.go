package driver

import "fmt"

var memo = map[string]int{}
var misses = make(chan miss)

// Main is the driver.
func Main() {
	for run := 0; ; run++ {
		go enter()
		missed := <-misses
		if missed.fn == nil {
			return
		}
		result := missed.fn()
		memo[missed.id] = result
	}
}

func step(id string, fn func() int) int {
	if saved, ok := memo[id]; ok {
		return saved
	}
	misses <- miss{id, fn}
	// Park: nobody sends on this.
	return <-make(chan int)
}

func enter() {
	workflow()
	misses <- miss{} // no new step
}

type miss struct {
	id string
	fn func() int
}

func workflow() {
	fmt.Println("top")
	in := step("fetch", func() int {
		fmt.Println("fetching")
		return 21
	})
	out := step("process", func() int {
		return 2 * in
	})
	fmt.Println("complete", out)
}
