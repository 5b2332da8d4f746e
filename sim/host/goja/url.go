package goja

import (
	"github.com/dop251/goja"
	nodeurl "github.com/dop251/goja_nodejs/url"
	"github.com/nlnwa/whatwg-url/url"
)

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

func (h *host) defineURLNatives() {
	h.define(h.node, "urlModule", func(goja.FunctionCall) goja.Value {
		module, exports := h.vm.NewObject(), h.vm.NewObject()
		check(module.Set("exports", exports))
		nodeurl.Require(h.vm, module)
		return exports
	})
	h.define(h.node, "parseURL", func(call goja.FunctionCall) goja.Value {
		parsed, err := url.ParseRef(call.Argument(1).String(), call.Argument(0).String())
		if err != nil {
			return goja.Null()
		}
		return h.partsOf(parsed)
	})
	h.define(h.node, "changeURL", func(call goja.FunctionCall) goja.Value {
		parsed, err := url.Parse(call.Argument(0).String())
		check(err) // it is the href of one that was parsed
		urlParts[call.Argument(1).String()].set(parsed, call.Argument(2).String())
		return h.partsOf(parsed)
	})
}

func (h *host) partsOf(parsed *url.Url) goja.Value {
	parts := h.vm.NewObject()
	check(parts.Set("href", parsed.String()))
	for name, part := range urlParts {
		check(parts.Set(name, part.get(parsed)))
	}
	return parts
}
