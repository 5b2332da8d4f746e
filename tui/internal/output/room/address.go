package room

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

var errNoNetwork = errors.New("this machine is not on a network that a phone could reach: join one, or give an address with --listen")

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
	best, err := likeliest(networks)
	return net.JoinHostPort(cmp.Or(host, best), port), best, err
}

// likeliest returns the address that a phone in the same room is most likely to reach.
func likeliest(networks []network) (string, error) {
	networks = slices.DeleteFunc(slices.Clone(networks), func(n network) bool {
		return n.flags&net.FlagRunning == 0 || !n.address.IsGlobalUnicast()
	})
	if len(networks) == 0 {
		return "", errNoNetwork
	}
	return slices.MinFunc(networks, func(a, b network) int { return a.penalty() - b.penalty() }).address.String(), nil
}

// virtual lists the name prefixes of the interfaces of containers, virtual machines and VPNs.
var virtual = []string{"docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "lxc", "lxd", "cni", "podman", "tailscale", "zt", "tap"}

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
