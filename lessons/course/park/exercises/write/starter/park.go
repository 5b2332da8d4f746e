package engine

import "fmt"

func step(found chan<- string, id string) {
	found <- id
	// TODO: block here forever.
}

func workflow(found chan<- string) {
	defer fmt.Println("workflow: deferred")
	step(found, "fetch")
	fmt.Println("workflow: after fetch")
}

func Main() {
	found := make(chan string)
	go workflow(found)
	fmt.Println("driver: found", <-found)
}
