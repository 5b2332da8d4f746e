package timer

import (
	"fmt"
	"time"
)

func Main() {
	time.AfterFunc(200*time.Millisecond, func() {
		fmt.Println("timer")
	})
	never := make(chan struct{})
	fmt.Println("before")
	<-never
	fmt.Println("after")
}
