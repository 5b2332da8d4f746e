package deadlock

import "fmt"

func Main() {
	never := make(chan struct{})
	fmt.Println("before")
	<-never
	fmt.Println("after")
}
