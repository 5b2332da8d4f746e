package lab

import (
	"context"
	"runtime"
)

// cores bounds the children that are at work, builds and workflows alike. More
// would only slow each other down, and eat into their time limits.
var cores = make(chan struct{}, max(runtime.GOMAXPROCS(0), 2))

// takeCore waits for one of them to be free.
func takeCore(ctx context.Context) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case cores <- struct{}{}:
		return func() { <-cores }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
