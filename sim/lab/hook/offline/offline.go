// Package offline keeps Go's default HTTP client from reaching other machines during a simulation. It is
// separate from package hook so that only a program that imports net/http links it.
package offline

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"reentry/sim/internal/child"
)

func init() {
	transport, isDefault := http.DefaultTransport.(*http.Transport)
	if child.Offline() && isDefault {
		guard(transport, child.Withheld)
	}
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// guard changes the transport's dialers, which a clone of it keeps too.
func guard(transport *http.Transport, withheld func(request string)) {
	guarded := func(scheme string, dial dialer) dialer {
		return func(ctx context.Context, network, address string) (net.Conn, error) {
			if host, _, _ := net.SplitHostPort(address); IsLoopback(host) {
				return dial(ctx, network, address)
			}
			client, server := net.Pipe()
			go answer(server, scheme, withheld)
			return client, nil
		}
	}
	dial := transport.DialContext
	transport.Proxy = nil // a local proxy would forward the request
	transport.DialContext = guarded("http", dial)
	transport.DialTLSContext = guarded("https", func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		config := cmp.Or(transport.TLSClientConfig.Clone(), &tls.Config{})
		if config.ServerName == "" {
			config.ServerName, _, _ = net.SplitHostPort(address)
		}
		return tls.Client(conn, config), nil
	})
}

// IsLoopback reports whether host names this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// answer serves one request.
func answer(server net.Conn, scheme string, withheld func(string)) {
	defer func() { _ = server.Close() }()
	request, err := http.ReadRequest(bufio.NewReader(server))
	if err != nil {
		return
	}
	request.URL.Scheme, request.URL.Host = scheme, request.Host
	_ = Answer(request, withheld).Write(server) // the client may have given up
}
