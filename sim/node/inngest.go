package node

import "reentry/tracer"

func (h *host) driveInngest() (tracer.Outcome, error) {
	return tracer.Stopped, &Refusal{Text: "Inngest functions cannot be run yet"}
}
