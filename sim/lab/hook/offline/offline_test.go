package offline

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestOnlyThisMachineIsDialled(t *testing.T) {
	var dialled, withheld []string
	errMock := errors.New("the mock dialer connects to nothing")
	mock := func(_ context.Context, _, address string) (net.Conn, error) {
		dialled = append(dialled, address)
		return nil, errMock
	}
	transport := &http.Transport{DialContext: mock, DialTLSContext: mock}
	guard(transport, func(request string) { withheld = append(withheld, request) })
	client := &http.Client{Transport: transport.Clone()}

	for _, url := range []string{"http://bank.invalid/charge?card=1", "https://localhost.invalid/charge"} {
		response, err := client.Post(url, "text/plain", strings.NewReader("42"))
		if err != nil {
			t.Fatal(err)
		}
		if body, _ := io.ReadAll(response.Body); response.Body.Close() != nil || response.StatusCode != http.StatusOK || len(body) > 0 {
			t.Errorf("%s gave %s and %q", url, response.Status, body)
		}
	}
	if _, err := client.Get("http://127.0.0.1:1/"); !errors.Is(err, errMock) {
		t.Errorf("this machine gave %v", err)
	}
	if !slices.Equal(dialled, []string{"127.0.0.1:1"}) ||
		!slices.Equal(withheld, []string{"POST http://bank.invalid/charge", "POST https://localhost.invalid/charge"}) {
		t.Errorf("it dialled %q, and withheld %q", dialled, withheld)
	}
}
