package web

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
)

var (
	servers  sync.Map // of each address to its *listener
	lastPort atomic.Int32
)

// NewServer stands for [httptest.NewServer] in a sealed job. The server has no
// socket, so only this process can reach it.
func NewServer(handler http.Handler) *httptest.Server {
	l := &listener{
		address: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1<<16 - int(lastPort.Add(1))},
		conns:   make(chan net.Conn), closed: make(chan struct{}),
	}
	l.transport = &http.Transport{DialContext: l.dial, DisableKeepAlives: true}
	servers.Store(l.address.String(), l)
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
