// Package offline keeps Go's default HTTP client on this machine during a
// rehearsal. It is apart from package hook, so that only a program that imports
// net/http has to link it.
package offline

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"reentry/sim/internal/child"
)

func init() {
	transport, isDefault := http.DefaultTransport.(*http.Transport)
	if job := child.Job(); job != nil && job.Rehearsal != nil && job.Rehearsal.Offline && isDefault {
		guard(transport, child.Withheld)
	}
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// guard changes the transport's dialers, which a clone of it keeps too.
func guard(transport *http.Transport, withheld func(request string)) {
	guarded := func(scheme string, dial dialer) dialer {
		return func(ctx context.Context, network, address string) (net.Conn, error) {
			if isLoopback(address) {
				return dial(ctx, network, address)
			}
			client, server := net.Pipe()
			go answer(server, scheme, withheld)
			return client, nil
		}
	}
	dial := transport.DialContext
	transport.Proxy = nil // one on this machine would pass the request on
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

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// answer gives one request an empty success.
func answer(server net.Conn, scheme string, withheld func(string)) {
	defer func() { _ = server.Close() }()
	request, err := http.ReadRequest(bufio.NewReader(server))
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, request.Body)
	withheld(request.Method + " " + scheme + "://" + request.Host + request.URL.Path)
	_, _ = io.WriteString(server, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
}
