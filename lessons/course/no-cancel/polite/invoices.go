package polite

import (
	"context"
	"fmt"
	"sync"
)

func Main() {
	ctx := context.Background()
	ctx, cancel := context.WithCancel(ctx)
	cancel()

	var wg sync.WaitGroup
	wg.Go(func() { sendInvoices(ctx) })
	wg.Wait()
}

func sendInvoices(ctx context.Context) {
	for n := range 3 {
		if err := ctx.Err(); err != nil {
			fmt.Println("stopping:", err)
			return
		}
		fmt.Println("sent invoice", n+1)
	}
}
