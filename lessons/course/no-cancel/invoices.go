package nocancel

import (
	"context"
	"fmt"
	"sync"
)

func Main() {
	ctx := context.Background()
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	fmt.Println(ctx.Err())

	var wg sync.WaitGroup
	wg.Go(func() { sendInvoices(ctx) })
	wg.Wait()
}

func sendInvoices(ctx context.Context) {
	for n := range 3 {
		fmt.Println("sent invoice", n+1)
	}
}
