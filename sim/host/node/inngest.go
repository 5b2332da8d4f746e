package node

import (
	"fmt"

	"reentry/sim/host/inngest"
	"reentry/sim/internal/async"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// driveInngest has the server take one of the file's functions as far as it goes.
func (h *host) driveInngest() (tracer.Outcome, error) {
	functions, err := h.syncFunctions()
	if err != nil {
		return tracer.Stopped, &Refusal{Text: err.Error()}
	}
	fn, choices, err := inngest.Choose(functions, h.opts.File, h.opts.Function)
	if err != nil {
		return tracer.Stopped, &Refusal{Text: err.Error(), Choices: choices}
	}
	h.emit(tracer.Event{Kind: wire.Chosen, Text: fn.ID})
	memo, _ := h.opts.Memo.(inngest.Memo) // as the lab's is
	server := inngest.New(inngestHost{h}, inngest.Config{
		Functions: functions, Memo: memo, Clock: h.opts.Clock, Inbox: h.opts.Inbox, World: h.opts.World, Fault: h.opts.Fault,
		FillEventData: h.opts.Random != nil, Uninterrupted: h.opts.Interrupt == async.None,
	})
	h.engine = server.Engine

	type asking struct {
		inngest.ToolCall
		Origin  origin
		Promise int
	}
	on(h, "inngest.asked", func(a asking) {
		at := h.locate(a.Origin.Stack)
		h.from(at.Frames, func() { h.track(a.Promise, server.Asked(a.ToolCall, at.File, at.Line)) })
	})
	type loss struct {
		Run, Index int
		Lost       string
	}
	on(h, "inngest.lost", func(l loss) { server.Lost(l.Run, l.Index, l.Lost) })
	answer(h, "inngest.post", server.Post)
	answer(h, "inngest.nested", func(a asking) string {
		at := h.locate(a.Origin.Stack)
		return server.Nested(a.ToolCall, at.File, at.Line)
	})

	outcome, result, err := server.Run(fn)
	if result != nil && h.opts.Returned != nil {
		h.opts.Returned(tracer.JSON(result))
	}
	return outcome, err
}

// syncFunctions loads the file, and returns the SDK's description of its functions.
func (h *host) syncFunctions() ([]inngest.Function, error) {
	sdk := h.program.SDKs[0]
	major, err := inngest.CheckVersion(sdk.Path)
	if err != nil {
		return nil, err
	}
	if sdk.Edge == "" {
		return nil, fmt.Errorf("the Inngest SDK at %s has no inngest/edge: install it again", sdk.Path)
	}
	h.divertSDK()
	h.load()
	var synced struct {
		Functions []inngest.Function
		Refusal   string
	}
	if !h.call("inngest.sync", map[string]any{"edge": sdk.Edge, "required": sdk.Required, "major": major}, &synced) {
		h.deadlock("the SDK")
	}
	if synced.Refusal != "" {
		return nil, fmt.Errorf("the Inngest SDK cannot serve the functions of %s: %s", h.opts.File, synced.Refusal)
	}
	return synced.Functions, nil
}

// An sdkCopy is a module of the SDK, as the runner is to load it.
type sdkCopy struct {
	Path     string `json:"path"`
	Required bool   `json:"required"`
}

func (b *program) sdkCopies() (copies []sdkCopy) {
	for _, sdk := range b.SDKs {
		copies = append(copies, sdkCopy{sdk.Path, sdk.Required})
	}
	return copies
}

// divertSDK keeps each copy of the SDK that the program imports from sending anything.
func (h *host) divertSDK() {
	if copies := h.program.sdkCopies(); copies != nil {
		h.call("inngest.prepare", copies, nil)
	}
}

// An inngestHost is the host as the server sees it.
type inngestHost struct{ h *host }

func (i inngestHost) Call(op string, args, reply any) bool { return i.h.call(op, args, reply) }

func (i inngestHost) Emit(e tracer.Event) { i.h.emit(e) }

func (i inngestHost) Locate(stack string) (file string, line int) {
	at := i.h.locate(stack)
	return at.File, at.Line
}

func (i inngestHost) Crash(code tracer.Code, text, file string, line int) {
	i.h.Halt(async.Crash{Code: code, Text: text, At: async.Place{File: file, Line: line}})
}
