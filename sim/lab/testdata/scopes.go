package scopes

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

type loud struct{ next *loud }

func (loud) String() string { panic("String was called") }

func Main() {
	shadows(1, "")
	jumps()
	switches(2.5)
	fmt.Println(first([]string{"a"}))
	values()
	shared()
}

func shadows(x int, _ string) (result int) {
	if x := "inner"; x == "" { // shows shadows 2 x=1 result=0
		return
	} else if y := x + "!"; y != "" { // shows shadows 2 result=0 x="inner"
		const x = 3
		result = x // shows shadows 2 result=0 y="inner!"
	}
	x, z := 2, x // shows shadows 2 x=1 result=3
	later := func() {
		fmt.Println(z) // shows shadows.func1 3 x=2 result=3 z=1
	}
	later() // shows shadows 2 x=2 result=3 z=1 later=func
	return
}

func jumps() {
	var each []func() int
	n := 0
again:
	n++ // shows jumps 2 each=nil n=0
	if n < 2 {
		goto again
	}
outer:
	for i := 0; i < 3; i++ {
		each = append(each, func() int { return i }) // shows jumps 2 each=nil n=2 i=0
		for range 2 {
			continue outer
		}
	}
	fmt.Println(each[0](), each[2]())
	goto end
end:
}

func switches(value any) int {
	switch v := value.(type) {
	case float64:
		fmt.Println(v) // shows switches 2 value=2.5 v=2.5
	}
	ready := make(chan int, 2)
	ready <- 4
	select { // shows switches 2 value=2.5 ready=chan (1 of 2)
	case got, ok := <-ready:
		fmt.Println(got, ok) // shows switches 2 value=2.5 ready=chan (0 of 2) got=4 ok=true
	case <-time.After(time.Hour):
	}
	switch hook := 1; hook {
	case 1:
		fallthrough
	default:
		return hook // shows switches 2 value=2.5 ready=chan (0 of 2) hook=1
	}
}

func first[T any](all []T) (none T) {
	for _, item := range all {
		return item // shows first 2 all=["a"] none="" item="a"
	}
	return
}

func values() {
	{
		ring := &loud{}
		ring.next = ring
		_ = ring // shows values 2 ring=&{next:&{next:&{next:&…}}}
	}
	{
		huge := make([]byte, 1<<24)
		_ = huge // shows values 2 huge=[0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 …
	}
	var guarded struct {
		mu   sync.Mutex
		wait map[string]time.Duration
	}
	guarded.mu.Lock()
	defer guarded.mu.Unlock()
	guarded.wait = map[string]time.Duration{"b": time.Hour, "a": 0}
	err := fmt.Errorf("paying: %w", errors.New("declined"))
	fmt.Println(err) // shows values 2 guarded={mu:sync.Mutex wait:map["a":0s "b":1h0m0s]} err=error(paying: declined)
}

func shared() {
	seen := map[int]bool{}
	var wg sync.WaitGroup
	wg.Go(func() { seen[1] = true })
	wg.Wait()
	fmt.Println(seen) // shows shared 2 seen=map[… 1] wg=sync.WaitGroup
}
