// Package web replaces the parts of net/http and net that open connections. It records each request that
// writes as an effect, and keeps a sealed job's requests inside its process.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"

	"reentry/sim/internal/child"
	"reentry/sim/lab/hook/offline"
	"reentry/tracer"
)

func init() {
	transport := http.DefaultTransport.(*http.Transport)
	if child.Scratch() != "" { // a program can call this field itself
		transport.DialContext = new(Dialer).DialContext
	}
	http.DefaultTransport = (*Transport)(transport)
}

// Transport replaces [http.Transport].
type Transport http.Transport

func (t *Transport) real() *http.Transport { return (*http.Transport)(t) }

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	url, method := request.URL, cmp.Or(request.Method, http.MethodGet)
	if url == nil || url.Scheme != "http" && url.Scheme != "https" {
		return t.real().RoundTrip(request) // which opens no connection for these
	}
	if err := context.Cause(request.Context()); err != nil {
		_ = cmp.Or[io.ReadCloser](request.Body, http.NoBody).Close() // err matters more
		return nil, err
	}
	reads := method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
	if isRedirect := request.Response != nil; !reads && !isRedirect {
		child.Effect(method+" "+url.Scheme+"://"+url.Host+url.RequestURI(), request.Header.Get("Idempotency-Key"))
	}
	if server, found := servers.Load(url.Host); found {
		return server.(*listener).transport.RoundTrip(request)
	}
	if child.Scratch() == "" && (!child.Offline() || offline.IsLoopback(url.Hostname())) {
		return t.real().RoundTrip(request)
	}
	if request.Body != nil { // something may be waiting to write it
		_, _ = io.Copy(io.Discard, request.Body)
		_ = request.Body.Close()
	}
	child.Withheld(method + " " + url.Scheme + "://" + url.Host + url.Path)
	return &http.Response{
		Status: "200 OK", StatusCode: http.StatusOK, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{}, Body: http.NoBody, Close: true, Request: request,
	}, nil
}

// Clone replaces [http.Transport.Clone].
func (t *Transport) Clone() *Transport { return (*Transport)(t.real().Clone()) }

// CloseIdleConnections replaces [http.Transport.CloseIdleConnections].
func (t *Transport) CloseIdleConnections() { t.real().CloseIdleConnections() }

// RegisterProtocol replaces [http.Transport.RegisterProtocol].
func (t *Transport) RegisterProtocol(scheme string, rt http.RoundTripper) {
	t.real().RegisterProtocol(scheme, rt)
}

// Dialer replaces [net.Dialer] in a sealed job.
type Dialer net.Dialer

// Dial fails.
func (*Dialer) Dial(_, address string) (net.Conn, error) {
	return nil, child.Refuse(tracer.StateConnection, address)
}

// DialContext fails.
func (d *Dialer) DialContext(_ context.Context, network, address string) (net.Conn, error) {
	return d.Dial(network, address)
}

// DialWithDialer replaces [tls.DialWithDialer] in a sealed job, and fails.
func DialWithDialer(_ *Dialer, _, address string, _ *tls.Config) (*tls.Conn, error) {
	return nil, child.Refuse(tracer.StateConnection, address)
}

var servers sync.Map // of each address to its *listener

// NewServer replaces [httptest.NewServer] in a sealed job. The server has no
// socket, so only this process can reach it.
func NewServer(handler http.Handler) *httptest.Server {
	l := &listener{conns: make(chan net.Conn)}
	l.open, l.close = context.WithCancel(context.Background())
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
	open      context.Context
	close     context.CancelFunc
}

func (l *listener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.close()
	return nil
}

func (l *listener) Addr() net.Addr { return l.address }
