// Package web replaces the parts of net/http and net that open connections. It records each request that
// writes as an effect, and answers a sealed job's requests with mocks.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"reentry/sim/internal/child"
	"reentry/sim/internal/replay"
	"reentry/sim/lab/hook/offline"
	"reentry/sim/mock"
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
	r := mock.Request{Method: method, URL: url.Scheme + "://" + url.Host + url.RequestURI(), Headers: map[string]string{}}
	for name := range request.Header {
		r.Headers[strings.ToLower(name)] = strings.Join(request.Header[name], ", ")
	}
	transport := t.real()
	if server, found := servers.Load(url.Host); found {
		transport = server.(*listener).transport
	} else if child.Scratch() != "" || child.Offline() && !offline.IsLoopback(url.Hostname()) {
		r.Body = readBody(request.Body)
		return mocked(request, r)
	}
	if request.GetBody != nil { // any other body can be read only once
		body, _ := request.GetBody()
		r.Body = readBody(body)
	}
	if kind, key := mock.Classify(r); kind != mock.Read && request.Response == nil { // a redirect is no new effect
		child.WithEngine(func(engine *replay.Engine, at *replay.Call) {
			engine.Effect(at, replay.Entry{Name: method + " " + r.URL, Key: key}, kind.EffectCode())
		})
	}
	return transport.RoundTrip(request)
}

// readBody returns the start of a body. It reads the rest too, since something may be waiting to write it.
func readBody(body io.ReadCloser) string {
	body = cmp.Or[io.ReadCloser](body, http.NoBody)
	start, _ := io.ReadAll(io.LimitReader(body, 1<<20)) // a mock accepts a broken body
	_, _ = io.Copy(io.Discard, body)
	_ = body.Close()
	return string(start)
}

var services sync.Map // of each job to its *mock.Service

func mocked(request *http.Request, r mock.Request) (*http.Response, error) {
	service, found := services.Load(child.Job())
	if !found {
		service, _ = services.LoadOrStore(child.Job(), mock.NewService(child.Job(), child.Report))
	}
	var answer mock.Response
	child.WithEngine(func(engine *replay.Engine, at *replay.Call) {
		answer = service.(*mock.Service).Serve(engine, at, r, "null", child.Report) // null decodes into any type
	})
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return &http.Response{
		Status: fmt.Sprint(answer.Status, " ", http.StatusText(answer.Status)), StatusCode: answer.Status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {"application/json"}}, Close: true, Request: request,
		Body: io.NopCloser(strings.NewReader(answer.Body)), ContentLength: int64(len(answer.Body)),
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
