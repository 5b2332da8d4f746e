package mock

import (
	"encoding/json"
	"regexp"
	"strings"

	"reentry/tracer"
)

// A Kind says what happens when a call is repeated.
type Kind string

// The kinds of call.
const (
	Read       Kind = "read"       // nothing changes
	Write      Kind = "write"      // it happens again, unless it has an idempotency key
	Repeatable Kind = "repeatable" // it sets the same values again
	Model      Kind = "model"      // it only costs money
)

// EffectCode returns the code of the call's effect. A [Read] has no effect.
func (k Kind) EffectCode() tracer.Code {
	return map[Kind]tracer.Code{Repeatable: tracer.CodeRepeatable, Model: tracer.CodeModel}[k]
}

var (
	modelURL = regexp.MustCompile(`/(chat/completions|v1/(completions|responses|embeddings|moderations|audio/\w+|images/\w+))$|:(generateContent|streamGenerateContent|embedContent|predict)$|` +
		`anthropic\.com/v1/messages$|//api(-inference)?\.(deepgram|elevenlabs|assemblyai|replicate|cohere|voyageai|huggingface|perplexity)\.|:11434/api/`)
	readURL    = regexp.MustCompile(`(?i)[/:.](search|query|lookup|list|get|batchGet|find|count|scrape|validate|verify|token|access_token|tokens/bearer)/?$`)
	upsertURL  = regexp.MustCompile(`(?i)[/:.](upsert|update|set|delete|remove|cancel|revalidate)/?$|[?&]on_conflict=`)
	readQuery  = regexp.MustCompile(`(?i)^\s*(select\b|show\b|explain\b|query\b|\{)`)
	fixedQuery = regexp.MustCompile(`(?is)^\s*(delete\b|update\b[^+-]*$|insert\b.*\bon (conflict|duplicate))`)
)

// Classify returns the kind of an HTTP request. A POST is judged by its address and by any query in its body.
func Classify(method, url, body string) Kind {
	var fields struct{ Query, SQL string }
	_ = json.Unmarshal([]byte(body), &fields) // most bodies have neither
	query := fields.Query + fields.SQL
	path, _, _ := strings.Cut(url, "?")
	switch {
	case method == "GET", method == "HEAD", method == "OPTIONS":
		return Read
	case method == "PUT", method == "PATCH", method == "DELETE":
		return Repeatable
	case modelURL.MatchString(path):
		return Model
	case readQuery.MatchString(query), readURL.MatchString(path) && !writeQuery.MatchString(query):
		return Read
	case fixedQuery.MatchString(query), upsertURL.MatchString(path), upsertURL.MatchString(url):
		return Repeatable
	}
	return Write
}

var writeQuery = regexp.MustCompile(`(?i)^\s*(insert|update|delete|mutation)\b`)
