package goja

import (
	"crypto/rand"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
)

// lazyGlobals has the file of node/ that provides each. It runs when one of them is first used.
var lazyGlobals = map[string]string{
	"crypto": "crypto", "structuredClone": "clone", "URL": "url", "URLSearchParams": "url",
	"TextEncoder": "text", "TextDecoder": "text", "atob": "text", "btoa": "text",
}

const missingGlobals = `require module exports __dirname __filename
	Atomics Buffer Intl SharedArrayBuffer WebAssembly
	fetch Blob File FormData Headers Request Response WebSocket Crypto CryptoKey SubtleCrypto
	BroadcastChannel CustomEvent Event EventTarget MessageChannel MessageEvent MessagePort
	Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
	PerformanceObserverEntryList PerformanceResourceTiming
	ByteLengthQueuingStrategy CountQueuingStrategy CompressionStream DecompressionStream
	ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
	ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream
	TransformStream TransformStreamDefaultController
	WritableStream WritableStreamDefaultController WritableStreamDefaultWriter`

// installFallbacks answers for the rest of Node: the globals that are made on demand, and those that are missing.
func (h *host) installFallbacks() {
	(&fallback{host: h, lacking: missingGlobals, lazy: lazyGlobals}).attachTo(h.vm.GlobalObject())
	h.define(h.node, "lacks", func(call goja.FunctionCall) goja.Value {
		b := &fallback{host: h, prefix: call.Argument(1).String(), lacking: call.Argument(2).String()}
		b.attachTo(call.Argument(0).ToObject(h.vm))
		return nil
	})
	h.define(h.node, "needsNode", func(call goja.FunctionCall) goja.Value {
		h.needsNode(call.Argument(0).String())
		return nil
	})
}

// provided returns one of the lazyGlobals.
func (h *host) provided(file, name string) goja.Value {
	if h.node.Get("provided") == nil {
		check(h.node.Set("provided", h.vm.NewObject()))
		h.defineWebNatives()
	}
	provided := h.node.Get("provided").ToObject(h.vm)
	if provided.Get(name) == nil {
		h.install(file)
	}
	return provided.Get(name)
}

func (h *host) defineWebNatives() {
	h.defineURLNatives()
	h.define(h.node, "toBytes", func(call goja.FunctionCall) goja.Value {
		return h.vm.ToValue(h.vm.NewArrayBuffer(buffer.DecodeBytes(h.vm, call.Argument(0), call.Argument(1))))
	})
	h.define(h.node, "toText", func(call goja.FunctionCall) goja.Value {
		return buffer.EncodeBytes(h.vm, buffer.Bytes(h.vm, call.Argument(0)), call.Argument(1))
	})
	h.define(h.node, "isUTF8", func(call goja.FunctionCall) goja.Value {
		return h.vm.ToValue(utf8.Valid(buffer.Bytes(h.vm, call.Argument(0))))
	})
	h.define(h.node, "randomBytes", func(call goja.FunctionCall) goja.Value {
		bytes := make([]byte, call.Argument(0).ToInteger())
		if h.opts.Random == nil {
			_, _ = rand.Read(bytes) // it never fails
		} else {
			for i := range bytes {
				bytes[i] = byte(h.opts.Random() * 256)
			}
		}
		return h.vm.ToValue(h.vm.NewArrayBuffer(bytes))
	})
}
