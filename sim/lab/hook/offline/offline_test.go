package offline

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestOnlyThisMachineIsDialled(t *testing.T) {
	var dialled, blocked []string
	errMock := errors.New("the mock dialer connects to nothing")
	mock := func(_ context.Context, _, address string) (net.Conn, error) {
		dialled = append(dialled, address)
		return nil, errMock
	}
	transport := &http.Transport{DialContext: mock}
	guard(transport, func(address string) { blocked = append(blocked, address) })
	client := &http.Client{Transport: transport.Clone()}

	for _, url := range []string{"http://bank.invalid/charge?card=1", "https://localhost.invalid/charge"} {
		if _, err := client.Post(url, "text/plain", strings.NewReader("42")); !strings.Contains(fmt.Sprint(err), "--allow-network") {
			t.Errorf("%s gave %v", url, err)
		}
	}
	if _, err := client.Get("http://127.0.0.1:1/"); !errors.Is(err, errMock) {
		t.Errorf("this machine gave %v", err)
	}
	if !slices.Equal(dialled, []string{"127.0.0.1:1"}) ||
		!slices.Equal(blocked, []string{"bank.invalid:80", "localhost.invalid:443"}) {
		t.Errorf("it dialled %q, and blocked %q", dialled, blocked)
	}
}
