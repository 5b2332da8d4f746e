package room

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The limits. A whole audience may share one address, so only the number of
// connections is limited by address, and that leaves room for 1,500 phones.
const (
	maxConnections = 4000
	maxPerAddress  = 3000
	maxVoters      = 5000 // on one question or exercise slide
	maxHeaderBytes = 8 << 10
	maxBodyBytes   = 4 << 10
	maxName        = 40  // characters
	maxFailure     = 200 // characters

	connectionRate = 1000      // new ones a second
	requestRate    = 1000      // a second, from everyone
	ownRequestRate = 10        // a second, on one connection
	downloadRate   = 100 << 20 // bytes a second, to everyone

	timeout = 10 * time.Second // for a request to arrive, a slide to be received, or an idle connection
)

// A limiter enforces the limits. What is over a rate waits its turn, and is
// not refused: a connection has one place in the queue, so a flood can't push a vote out.
type limiter struct {
	connections, requests, downloads *rate.Limiter
	most, mostPerAddress             int

	mu     sync.Mutex
	open   int
	byHost map[string]int
}

func newLimiter() *limiter {
	return &limiter{
		connections: perSecond(connectionRate), requests: perSecond(requestRate), downloads: rate.NewLimiter(downloadRate, chunkBytes),
		most: maxConnections, mostPerAddress: maxPerAddress, byHost: map[string]int{},
	}
}

// perSecond allows a burst of ten, so that a crowd's work is spread between the slide's frames.
func perSecond(n rate.Limit) *rate.Limiter { return rate.NewLimiter(n, 10) }

type ownLimiterKey struct{}

// admit is called before the next connection is accepted, so waiting here paces them all.
func (d *limiter) admit(ctx context.Context, _ net.Conn) context.Context {
	_ = d.connections.Wait(ctx) // it fails only once the room is closed
	return context.WithValue(ctx, ownLimiterKey{}, perSecond(ownRequestRate))
}

// count closes a connection that is one too many.
func (d *limiter) count(c net.Conn, state http.ConnState) {
	host, _, _ := net.SplitHostPort(c.RemoteAddr().String())
	d.mu.Lock()
	defer d.mu.Unlock()
	switch state {
	case http.StateNew:
		d.open++
		if d.byHost[host]++; d.open > d.most || d.byHost[host] > d.mostPerAddress {
			_ = c.Close()
		}
	case http.StateClosed:
		d.open--
		if d.byHost[host]--; d.byHost[host] == 0 {
			delete(d.byHost, host)
		}
	}
}

func (d *limiter) pace(next http.Handler) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx := request.Context()
		if ctx.Value(ownLimiterKey{}).(*rate.Limiter).Wait(ctx) != nil || d.requests.Wait(ctx) != nil {
			http.Error(w, "The room has closed.", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, request)
	}), maxBodyBytes)
}
