package goja

import (
	"crypto/rand"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	nodeurl "github.com/dop251/goja_nodejs/url"
	"github.com/nlnwa/whatwg-url/url"
)

// lazyGlobals has the file of node/ that provides each. It runs when one of them is first used.
var lazyGlobals = map[string]string{
	"crypto": "crypto", "structuredClone": "clone", "URL": "url", "URLSearchParams": "url",
	"TextEncoder": "text", "TextDecoder": "text", "atob": "text", "btoa": "text",
}

// provided returns one of the lazyGlobals.
func (h *host) provided(file, name string) goja.Value {
	if h.node.Get("provided") == nil {
		h.provide(h.webNatives())
	}
	provided := h.node.Get("provided").ToObject(h.vm)
	if provided.Get(name) == nil {
		h.install(file)
	}
	return provided.Get(name)
}

func (h *host) webNatives() natives {
	return natives{
		"provided": h.vm.NewObject(),
		"toText": func(bytes, encoding goja.Value) goja.Value {
			return buffer.EncodeBytes(h.vm, buffer.Bytes(h.vm, bytes), encoding)
		},
		"isUTF8":      func(bytes goja.Value) bool { return utf8.Valid(buffer.Bytes(h.vm, bytes)) },
		"randomBytes": h.randomBytes,
		"toBytes": func(text, encoding goja.Value) goja.ArrayBuffer {
			return h.vm.NewArrayBuffer(buffer.DecodeBytes(h.vm, text, encoding))
		},
		"urlModule": func() goja.Value {
			module := h.vm.NewObject()
			check(module.Set("exports", h.vm.NewObject()))
			nodeurl.Require(h.vm, module)
			return module.Get("exports")
		},
		"parseURL": func(text, base string) any {
			if parsed, err := url.ParseRef(base, text); err == nil {
				return partsOf(parsed)
			}
			return nil
		},
		"changeURL": func(href, part, value string) any {
			parsed, err := url.Parse(href)
			check(err) // it is the href of one that was parsed
			urlParts[part].set(parsed, value)
			return partsOf(parsed)
		},
	}
}

func (h *host) randomBytes(count int) goja.ArrayBuffer {
	bytes := make([]byte, count)
	if h.opts.Random == nil {
		_, _ = rand.Read(bytes) // it never fails
	} else {
		for i := range bytes {
			bytes[i] = byte(h.opts.Random() * 256)
		}
	}
	return h.vm.NewArrayBuffer(bytes)
}

// urlParts are the properties of a URL that can be both read and set. goja_nodejs has
// a URL too, but it drops a path's last slash, and so joins the wrong address to a base.
var urlParts = map[string]struct {
	get func(*url.Url) string
	set func(*url.Url, string)
}{
	"protocol": {(*url.Url).Protocol, (*url.Url).SetProtocol},
	"username": {(*url.Url).Username, (*url.Url).SetUsername},
	"password": {(*url.Url).Password, (*url.Url).SetPassword},
	"host":     {(*url.Url).Host, (*url.Url).SetHost},
	"hostname": {(*url.Url).Hostname, (*url.Url).SetHostname},
	"port":     {(*url.Url).Port, (*url.Url).SetPort},
	"pathname": {(*url.Url).Pathname, (*url.Url).SetPathname},
	"search":   {(*url.Url).Search, (*url.Url).SetSearch},
	"hash":     {(*url.Url).Hash, (*url.Url).SetHash},
}

func partsOf(parsed *url.Url) map[string]string {
	parts := map[string]string{"href": parsed.String()}
	for name, part := range urlParts {
		parts[name] = part.get(parsed)
	}
	return parts
}
