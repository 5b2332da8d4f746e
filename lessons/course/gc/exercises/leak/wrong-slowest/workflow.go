package mirrors

import (
	"fmt"

	"reentry/sim"
)

var mirrors = []string{"eu", "us", "asia"}

func fastest() (string, error) {
	answers := make(chan string)
	for _, mirror := range mirrors {
		go ask(mirror, answers)
	}
	first := <-answers
	<-answers
	<-answers
	return first, nil
}

func ask(mirror string, answers chan<- string) {
	fmt.Println("asking", mirror)
	answers <- "v1.4.2"
}

func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "download", fastest)
	return err
}
