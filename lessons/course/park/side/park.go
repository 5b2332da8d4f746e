package side

import "fmt"

func Main() {
	reached := make(chan struct{})
	go func() {
		never := make(chan struct{})
		fmt.Println("before")
		close(reached)
		<-never
		fmt.Println("after")
	}()
	<-reached
	fmt.Println("main returns")
}
