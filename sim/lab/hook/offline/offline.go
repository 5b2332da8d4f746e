// Package offline keeps Go's default HTTP client from reaching other machines during a simulation, even in a
// program that doesn't compile with package web. Only a program that imports net/http links it.
package offline

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"reentry/sim/internal/child"
	"reentry/tracer"
)

func init() {
	transport, isDefault := http.DefaultTransport.(*http.Transport)
	if child.Offline() && isDefault {
		guard(transport, func(address string) { child.Blocked(tracer.StateConnection, address) })
	}
}

// guard changes the transport's dialer, which a clone of it keeps too.
func guard(transport *http.Transport, blocked func(address string)) {
	dial := transport.DialContext
	transport.Proxy = nil // a local proxy would forward the request
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(address); IsLoopback(host) {
			return dial(ctx, network, address)
		}
		blocked(address)
		return nil, fmt.Errorf("reentry blocked a connection (%s): verify reaches no other machine without --allow-network", address)
	}
}

// IsLoopback reports whether host names this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
