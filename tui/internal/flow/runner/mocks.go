package runner

import (
	"errors"
	"regexp"

	"reentry/sim/lab"
	"reentry/tracer"
)

// MockAdvice goes with [Runner.NeedsMocks].
const MockAdvice = "To run it without keys, a database or a network, add --mock."

var (
	// Packages give these errors no common code, and a step's saved error has only its message.
	lacksService = regexp.MustCompile(`ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|fetch failed|\b[A-Z_]+_(KEY|TOKEN|SECRET|URL|URI|PASSWORD|DSN)\b|prisma generate|\.prisma/client|` +
		`(?i:(api|secret|supabase)[ _-]?(key|url)|environment variable|connection (string|error)|credentials|reach database|authentication failed|^Failed query|URL from undefined)`)
	ownMistake = regexp.MustCompile(`Cannot (read|destructure|access) | is not a function|(^|ReferenceError: )\w+ is not defined$`)
)

// NeedsMocks reports whether a user's file failed for lack of a key, a service or a client package. The trace may be nil.
func (r Runner) NeedsMocks(program lab.Program, t *tracer.Trace, err error) bool {
	switch {
	case r.Mocked || !r.InPlace || lab.Language(program.File) != "js":
		return false
	case errors.As(err, new(*lab.CompileError)):
		interrupts, _ := lab.Spec{Program: program, Runtime: r.Runtime}.Interrupts() // which replaces the client packages
		return interrupts != nil
	}
	return err == nil && t != nil && t.Header.Runtime == lab.Node && (t.Summary.Outcome == tracer.Failed || t.Summary.Outcome == tracer.Crashed) &&
		lacksService.MatchString(t.Summary.Cause) && !ownMistake.MatchString(t.Summary.Cause)
}
