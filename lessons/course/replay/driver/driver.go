package driver

import "fmt"

var memo = map[string][]int{}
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

func step(id string, fn work) []int {
	if saved, ok := memo[id]; ok {
		return saved
	}
	misses <- miss{id, fn}
	// Park: nobody sends on this.
	return <-make(chan []int)
}

func enter() {
	workflow()
	misses <- miss{} // no new step
}

type miss struct {
	id string
	fn work
}

type work = func() []int

func workflow() {
	fmt.Println("top")
	in := step("fetch", func() []int {
		fmt.Println("fetching")
		return []int{1, 2, 3}
	})
	out := step("process", func() (r []int) {
		for _, n := range in {
			r = append(r, 2*n)
		}
		return r
	})
	fmt.Println("complete", out)
}
