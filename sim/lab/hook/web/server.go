package web

import (
	"context"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
)

var servers sync.Map // of each address to its *listener

// NewServer replaces [httptest.NewServer] in a sealed job. The server has no
// socket, so only this process can reach it.
func NewServer(handler http.Handler) *httptest.Server {
	l := &listener{conns: make(chan net.Conn), closed: make(chan struct{})}
	l.transport = &http.Transport{DialContext: l.dial, DisableKeepAlives: true}
	// The port is random, as a real one is. Counting would make it depend on the number of replays.
	for taken := true; taken; {
		l.address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1<<15 + rand.IntN(1<<15)}
		_, taken = servers.LoadOrStore(l.address.String(), l)
	}
	server := &httptest.Server{Listener: l, Config: &http.Server{Handler: handler}}
	server.Start()
	server.Client().Transport = new(Transport)
	return server
}

// A listener accepts connections that are only in memory.
type listener struct {
	address   net.Addr
	transport *http.Transport
	conns     chan net.Conn
	closed    chan struct{}
	closing   sync.Once
}

func (l *listener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) Addr() net.Addr { return l.address }
