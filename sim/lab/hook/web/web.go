// Package web replaces the parts of net/http and net that open connections. It records each request that
// writes as an effect, and keeps a sealed job's requests inside its process.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"

	"reentry/sim/internal/child"
	"reentry/sim/lab/hook/offline"
)

func init() {
	transport := http.DefaultTransport.(*http.Transport)
	if child.Scratch() != "" { // a program can call these fields itself
		transport.DialContext, transport.DialTLSContext = new(Dialer).DialContext, nil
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
		if request.Body != nil {
			_ = request.Body.Close() // err matters more
		}
		return nil, err
	}
	reads := method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
	if isRedirect := request.Response != nil; !reads && !isRedirect {
		child.Effect(method+" "+url.Scheme+"://"+url.Host+url.RequestURI(), request.Header.Get("Idempotency-Key"))
	}
	if server, found := servers.Load(url.Host); found {
		return server.(*listener).transport.RoundTrip(request)
	}
	if child.Scratch() != "" || child.Offline() && !offline.IsLoopback(url.Hostname()) {
		return offline.Answer(request, child.Withheld), nil
	}
	return t.real().RoundTrip(request)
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
	return nil, child.Refuse(child.Connection, address)
}

// DialContext fails.
func (d *Dialer) DialContext(_ context.Context, network, address string) (net.Conn, error) {
	return d.Dial(network, address)
}

// DialWithDialer replaces [tls.DialWithDialer] in a sealed job, and fails.
func DialWithDialer(_ *Dialer, _, address string, _ *tls.Config) (*tls.Conn, error) {
	return nil, child.Refuse(child.Connection, address)
}
