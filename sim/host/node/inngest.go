package node

import (
	"encoding/json"

	"reentry/sim/host/inngest"
	"reentry/sim/internal/wire"
	"reentry/sim/js"
	"reentry/tracer"
)

// driveInngest has the server take one of the file's functions as far as it goes.
func (h *host) driveInngest() (tracer.Outcome, error) {
	functions, err := h.syncFunctions()
	if err != nil {
		return tracer.Stopped, refuse("%v", err)
	}
	fn, choices, err := inngest.Choose(functions, h.opts.File, h.opts.Function)
	if err != nil {
		return tracer.Stopped, &js.Refusal{Text: err.Error(), Choices: choices}
	}
	h.Emit(tracer.Event{Kind: wire.Chosen, Text: fn.ID})
	if h.opts.SearchesMocks {
		return h.searchMocks(&fn)
	}
	server := inngest.New(h, h.opts.Options, functions)
	h.engine = server.Engine
	h.decode(h.opts.Mocks, &struct{ User *json.RawMessage }{&server.User})
	on(h, "inngest.asked", func(a inngest.ToolCall) {
		h.from(h.Locate(a.Origin.Stack).Frames, func() { h.track(a.Promise, server.Asked(a)) })
	})
	on(h, "inngest.lost", server.Lost)
	answer(h, "inngest.post", server.Post)
	answer(h, "inngest.nested", server.Nested)
	return server.Run(fn)
}

// syncFunctions loads the file, and returns the SDK's description of its functions.
func (h *host) syncFunctions() ([]inngest.Function, error) {
	sdk := h.program.SDKs[0]
	major, err := inngest.CheckVersion(sdk.Path)
	if err != nil {
		return nil, err
	}
	if sdk.Edge == "" {
		return nil, refuse("the Inngest SDK at %s has no inngest/edge: install it again", sdk.Path)
	}
	h.load()
	var synced struct {
		Functions []inngest.Function
		Refusal   string
	}
	if !h.Call("inngest.sync", object{"edge": sdk.Edge, "required": sdk.Required, "major": major}, &synced) {
		h.deadlock("the SDK")
	}
	if synced.Refusal != "" {
		return nil, refuse("the Inngest SDK cannot serve the functions of %s: %s", h.opts.File, synced.Refusal)
	}
	return synced.Functions, nil
}

// A module is a file or a package, as the runner is to load it.
type module struct {
	Path     string `json:"path"`
	Required bool   `json:"required"` // by require, and not by import
}

func (b *program) sdkCopies() (copies []module) {
	for _, sdk := range b.SDKs {
		copies = append(copies, module{sdk.Path, sdk.Required})
	}
	return copies
}
