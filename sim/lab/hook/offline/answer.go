package offline

import (
	"cmp"
	"io"
	"net/http"
)

// Answer returns an empty 200 response in place of sending the request.
func Answer(request *http.Request, withheld func(request string)) *http.Response {
	if request.Body != nil { // something may be waiting to write it
		_, _ = io.Copy(io.Discard, request.Body)
		_ = request.Body.Close()
	}
	withheld(cmp.Or(request.Method, http.MethodGet) + " " + request.URL.Scheme + "://" + request.URL.Host + request.URL.Path)
	return &http.Response{
		Status: "200 OK", StatusCode: http.StatusOK, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{}, Body: http.NoBody, Close: true, Request: request,
	}
}
