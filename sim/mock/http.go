package mock

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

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

// A Request is an HTTP request. The names of its headers are in lower case.
type Request struct {
	Method, URL, Body string
	Headers           map[string]string
}

// pattern compiles on first use, so that a process that sends no request starts no later.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// A rule gives a kind to the text that matches it. In a list, the first match decides.
type rule struct {
	kind    Kind
	matches func() *regexp.Regexp
}

// Rules for "METHOD origin/path". An address that ends in a verb, such as /users:batchGet or /rpc/get_user, is taken at its word.
var addressRules = []rule{
	{Write, pattern(`^PATCH .*notion\.com/v1/blocks/.*/children$|telegram\.org/bot[^/]*/send|slack\.com/api/chat\.post`)},
	{Read, pattern(`^(GET|HEAD|OPTIONS|PROPFIND|QUERY) `)},
	{Repeatable, pattern(`^(PUT|PATCH|DELETE) `)},
	{Model, pattern(`/(chat/completions|(v1|openai|deployments/[^/]+)/(completions|responses|embeddings|moderations|rerank|(audio|images)/\w+))$|` +
		`:((stream)?[gG]enerateContent|embedContent|batchEmbedContents|predict|(streamR|r)awPredict)$|anthropic[^/]*/v1/messages$|:11434/api/|/ai/run/|` +
		`//(bedrock-runtime|ai-gateway\.vercel|(queue\.)?fal|(api|api-inference|router)(\.\w+)?\.(deepgram|elevenlabs|assemblyai|replicate|cohere|voyageai|huggingface|stability))\.`)},
	{Read, pattern(`[/:.]_?(?i:m?search|query|lookup|list|m?get|batchGet|fetch|find|match|count|describe|scan|scrape|extract|validate|(site)?verify)([A-Z_-][\w-]*)?$|` +
		`/(token|access_tokens?|oauth\.v2\.access|tokens/bearer|introspect|freeBusy|_search/\w+|translate(/v2)?)$|:run(Query|\w*Report)$|/storage/v1/object/(list|sign)/|` +
		`slack\.com/api/.*\.(info|history|replies|members|test)$|algolia.*/(queries|browse|objects)$|(vector\.upstash\.io/(query|fetch|range))|exa\.ai/contents$`)},
	{Repeatable, pattern(`[/:.]_?(?i:upsert|update|edit|put|set|delete|remove|clear|cancel|revoke|archive|revalidate|refresh)([A-Z_-][\w-]*)?$|/values:batch(Update|Clear)$|/modify$|` +
		`/_(doc|update)/[^/]+$|/_bulk$|algolia.*/(batch|partial)$|vector\.upstash\.io/|slack\.com/api/(conversations\.(open|join)|views\.publish|reactions\.add)$|` +
		`stripe\.com/v1/(customers|subscriptions|subscription_items|products|prices|invoices|payment_intents|accounts)/[^/]+$`)},
}

// Rules for a statement in SQL or GraphQL.
var statementRules = []rule{
	{Write, pattern(`(?is)\bupdate\s+(\S+\s+)*set\s.*=\s*(coalesce\(.*\)|[\w."]+)\s*(\+|-|\|\|)`)}, // it adds to a column
	{Repeatable, pattern(`(?is)\binsert\s+(or\s+)?(ignore|replace)\b|\binsert\s+into\s.*\bon\s+(conflict|duplicate)\b`)},
	{Write, pattern(`(?is)\binsert\s+into\s`)},
	{Repeatable, pattern(`(?is)\bdelete\s+from\s|\bupdate\s+(\S+\s+)+set\s|^\s*create\s.*\bif not exists\b`)},
	{Repeatable, pattern(`(?m)^\s*mutation\b[^{]*\{\s*(\w+\s*:\s*)?((update|upsert|delete|set)([A-Z_]\w*)?|\w+(Update|Upsert|Delete|Set))\b`)},
	{Write, pattern(`(?m)^\s*mutation\b`)},
	{Read, pattern(`(?i)^(\s*(#|--).*\n)*\s*((select|with|show|explain|query|fragment)\b|\{)`)},
}

// Rules for a body that has one or more commands for Redis.
var redisRules = []rule{
	{Write, pattern(`(?i)\[\s*"(\w?(incr|decr)\w*|[lr]push|\w?pop|append|xadd|publish)"`)},
	{Repeatable, pattern(`(?i)\[\s*"(\w*set\w*|\w?(del|add|rem|expire)\w*|eval\w*)"`)},
	{Read, pattern(`^\s*\[`)},
}

var (
	statement = pattern(`"(?:query|sql)"\s*:\s*("(?:[^"\\]|\\.)*")`)
	redisURL  = pattern(`\.(upstash\.io|kv\.vercel-storage\.com)(/pipeline|/multi-exec)?$`)
	upserts   = pattern(`resolution=(merge|ignore)-duplicates|[?&]on_conflict=`)
	keyName   = pattern(`(?i)idempoten(cy|ce)[-_]?(key|token|id)|dedup(lication)?[-_]?(id|key)$|^(paypal|repeatability)-request-id$|^client(Request)?Token$`)
)

func kindOf(text string, rules []rule) Kind {
	for _, r := range rules {
		if r.matches().MatchString(text) {
			return r.kind
		}
	}
	return ""
}

// Classify returns the kind of a request, and its idempotency key if it has one.
func Classify(r Request) (_ Kind, key string) {
	var fields map[string]any
	_ = json.Unmarshal([]byte(r.Body), &fields) // any other body has no fields
	address, query, _ := strings.Cut(r.URL, "?")
	address = strings.TrimSuffix(address, "/")

	// AWS, JSON-RPC and Convex have one address for all operations, and name the operation elsewhere.
	if name, _ := fields["path"].(string); strings.HasSuffix(address, "/api/mutation") || strings.HasSuffix(address, "/api/action") {
		address += "/" + name
	} else if name, _ := fields["method"].(string); fields["jsonrpc"] != nil || r.Headers["x-amz-target"] != "" {
		address += "/" + strings.TrimPrefix(cmp.Or(r.Headers["x-amz-target"], name), "eth_")
	}
	kind := kindOf(r.Method+" "+address, addressRules)
	switch {
	case r.Method != "POST", kind == Model:
	case redisURL().MatchString(address):
		kind = kindOf(r.Body, redisRules)
	case upserts().MatchString(r.Headers["prefer"]+r.URL) || r.Headers["x-upsert"] == "true":
		kind = Repeatable
	default:
		kind = cmp.Or(kindOfStatements(r.Body), kind)
	}

	if !json.Valid([]byte(r.Body)) {
		query += "&" + r.Body
	}
	named, _ := url.ParseQuery(query) // a body that is no form gives no name that matters
	for name, value := range fields {
		if text, isText := value.(string); isText {
			named.Set(name, text)
		}
	}
	for name, value := range r.Headers {
		named.Set(name, value)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if keyName().MatchString(name) {
			key = cmp.Or(key, named.Get(name))
		}
	}
	return cmp.Or(kind, Write), key
}

// kindOfStatements returns the least safe kind among the statements in a JSON body, or "" if it has none.
func kindOfStatements(body string) (worst Kind) {
	order := []Kind{"", Read, Repeatable, Write}
	for _, match := range statement().FindAllStringSubmatch(body, -1) {
		var text string
		_ = json.Unmarshal([]byte(match[1]), &text) // a broken string is no statement
		worst = order[max(slices.Index(order, worst), slices.Index(order, kindOf(text, statementRules)))]
	}
	return worst
}
