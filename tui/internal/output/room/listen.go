package room

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A network is one address of one of the machine's interfaces.
type network struct {
	name    string
	flags   net.Flags
	address netip.Addr
}

func localNetworks() ([]network, error) {
	interfaces, err := net.Interfaces()
	var networks []network
	for _, each := range interfaces {
		addresses, _ := each.Addrs() // one that has just gone has none
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				networks = append(networks, network{each.Name, each.Flags, prefix.Addr()})
			}
		}
	}
	return networks, err
}

// addresses returns where to listen for what the user asked, and the host to
// tell the audience.
func addresses(asked string, local func() ([]network, error)) (listen, host string, err error) {
	host, port, err := net.SplitHostPort(asked)
	if err != nil {
		host, port = strings.Trim(asked, "[]"), "0"
	}
	if host != "" && strings.Trim(host, "0123456789") == "" {
		return "", "", errors.New("a port needs a colon before it, as in --listen :8080")
	}
	if ip, _ := netip.ParseAddr(host); host != "" && !ip.IsUnspecified() {
		return net.JoinHostPort(host, port), host, nil
	}
	networks, err := local()
	if err != nil {
		return "", "", err
	}
	networks = slices.DeleteFunc(slices.Clone(networks), func(n network) bool {
		return n.flags&net.FlagRunning == 0 || !n.address.IsGlobalUnicast()
	})
	if len(networks) == 0 {
		return "", "", errors.New("this machine is not on a network that a phone could reach: join one, or give an address with --listen")
	}
	best := slices.MinFunc(networks, func(a, b network) int { return a.penalty() - b.penalty() }).address.String()
	return net.JoinHostPort(cmp.Or(host, best), port), best, nil
}

// virtual lists the name prefixes of the interfaces of containers, virtual machines and VPNs.
var virtual = []string{"docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "lxc", "lxd", "cni", "podman", "tailscale", "zt", "tap"}

// penalty is lowest for the address that a phone in the same room is most likely to reach.
func (n network) penalty() (penalty int) {
	named := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(n.name), prefix) }
	if n.flags&net.FlagPointToPoint != 0 || slices.ContainsFunc(virtual, named) {
		penalty += 4
	}
	if !n.address.Is4() {
		penalty += 2
	}
	if !n.address.IsPrivate() {
		penalty++
	}
	return penalty
}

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
func (l *limiter) admit(ctx context.Context, _ net.Conn) context.Context {
	_ = l.connections.Wait(ctx) // it fails only once the room is closed
	return context.WithValue(ctx, ownLimiterKey{}, perSecond(ownRequestRate))
}

// count closes a connection that is one too many.
func (l *limiter) count(c net.Conn, state http.ConnState) {
	host, _, _ := net.SplitHostPort(c.RemoteAddr().String())
	l.mu.Lock()
	defer l.mu.Unlock()
	switch state {
	case http.StateNew:
		l.open++
		if l.byHost[host]++; l.open > l.most || l.byHost[host] > l.mostPerAddress {
			_ = c.Close()
		}
	case http.StateClosed:
		l.open--
		if l.byHost[host]--; l.byHost[host] == 0 {
			delete(l.byHost, host)
		}
	}
}

func (l *limiter) pace(next http.Handler) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx := request.Context()
		if ctx.Value(ownLimiterKey{}).(*rate.Limiter).Wait(ctx) != nil || l.requests.Wait(ctx) != nil {
			http.Error(w, "The room has closed.", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, request)
	}), maxBodyBytes)
}
