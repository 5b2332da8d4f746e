package mock_test

import (
	"strings"
	"testing"

	"reentry/sim/mock"
)

// request reads "METHOD URL", then a body or a "name: value" header on each further line.
func request(text string) mock.Request {
	lines := strings.Split(text, "\n")
	r := mock.Request{Headers: map[string]string{}}
	r.Method, r.URL, _ = strings.Cut(lines[0], " ")
	for _, line := range lines[1:] {
		if name, value, found := strings.Cut(line, ": "); found && !strings.ContainsAny(name, "{[") {
			r.Headers[name] = value
		} else {
			r.Body = line
		}
	}
	return r
}

func TestTheKindOfARequest(t *testing.T) {
	const graphQL, neon, redis = "POST https://a.example/graphql\n", "POST https://api.eu.aws.neon.tech/sql\n", "POST https://a.upstash.io"
	const rest, slack, sheets = "POST https://a.supabase.co/rest/v1/", "POST https://slack.com/api/", "POST https://sheets.googleapis.com/v4/spreadsheets/1/"
	for want, requests := range map[mock.Kind][]string{
		mock.Read: {
			"GET https://a.example/orders?send=1", "HEAD https://a.example", "POST https://a.example/search/?page=2",
			"POST https://a.example/search\n" + `{"query":"delete my account"}`,
			graphQL + `{"query":"{ me { id } }"}`, graphQL + `{"query":"# who\nquery Me { mutations { id } }"}`,
			graphQL + `[{"query":"fragment F on U { id }\nquery { me { ...F } }"}]`,
			neon + `{"query":"select * from t for update","params":[]}`, neon + `{"queries":[{"query":"WITH a AS (SELECT 1) SELECT * FROM a"}]}`,
			rest + "rpc/match_documents", rest + "rpc/get_user", "POST https://a.supabase.co/storage/v1/object/list/photos",
			"POST https://oauth2.googleapis.com/token\ngrant_type=refresh_token", "POST https://a.supabase.co/auth/v1/token?grant_type=refresh_token",
			"POST https://api.github.com/app/installations/1/access_tokens", "POST https://www.google.com/recaptcha/api/siteverify",
			slack + "conversations.history", slack + "users.lookupByEmail", slack + "auth.test", slack + "conversations.list",
			sheets + "values:batchGetByDataFilter", "POST https://www.googleapis.com/calendar/v3/freeBusy", "POST https://places.googleapis.com/v1/places:searchText",
			"POST https://firestore.googleapis.com/v1/projects/p/databases/d/documents:runQuery",
			"POST https://api.notion.com/v1/databases/1/query", "POST https://a-dsn.algolia.net/1/indexes/*/queries",
			"POST https://es.example/logs/_search", "POST https://es.example/_msearch", "POST https://es.example/_search/scroll", "POST https://es.example/logs/_count",
			redis + "\n" + `["get","incr"]`, redis + "/pipeline\n" + `[["hgetall","a"],["smembers","b"]]`, redis + "\n" + `["zscore","a","b"]`,
			"POST https://a-vector.upstash.io/query/space", "POST https://a.convex.cloud/api/query\n" + `{"path":"tasks:all"}`,
			"POST https://dynamodb.us-east-1.amazonaws.com/\nx-amz-target: DynamoDB_20120810.GetItem",
			"POST https://rpc.example\n" + `{"jsonrpc":"2.0","method":"eth_getBalance"}`, "POST https://api.anthropic.com/v1/messages/count_tokens",
		},
		mock.Repeatable: {
			"PUT https://a.example/orders/1", "PATCH https://a.example/orders/1", "DELETE https://a.example/orders/1",
			graphQL + `{"query":"mutation Close($id: ID!) { issueUpdate(id: $id) { success } }"}`, graphQL + `{"query":"mutation { delete_users_by_pk(id: 1) { id } }"}`,
			neon + `{"query":"update t set day = '2026-01-05' where id = 'a-1'"}`, neon + `{"query":"DELETE FROM t"}`,
			neon + `{"query":"insert into t values ($1) on conflict (id) do update set n = $2"}`,
			rest + "users\nprefer: return=minimal, resolution=merge-duplicates", rest + "users?on_conflict=email", rest + "rpc/set_status",
			"POST https://a.supabase.co/storage/v1/object/photos/a.png\nx-upsert: true",
			slack + "chat.update", slack + "views.publish", sheets + "values:batchUpdate", "POST https://gmail.googleapis.com/gmail/v1/users/me/messages/1/modify",
			"PATCH https://api.notion.com/v1/pages/1", "POST https://a.algolia.net/1/indexes/books/1/partial", "POST https://es.example/logs/_doc/1",
			redis + "/pipeline\n" + `[["get","a"],["hset","a","b","c"]]`, "POST https://a-vector.upstash.io/upsert",
			"POST https://a.convex.cloud/api/mutation\n" + `{"path":"tasks:updateStatus"}`, "POST https://api.stripe.com/v1/customers/cus_1",
		},
		mock.Write: {
			"POST https://a.example/orders", "POST https://a.example/settings", "POST https://a.example/listings", "POST https://a.example/mailing_list",
			"POST https://a.example/notes\n" + `{"query":7}`, "POST https://a.example/orders?next=/search",
			graphQL + `{"query":"mutation { issueCreate(input: {}) { success } }"}`, graphQL + `{"query":"fragment F on U { id }\nmutation { invite { ...F } }"}`,
			neon + `{"query":"insert into t values ($1)"}`, neon + `{"query":"update t set n = n + 1"}`,
			neon + `{"query":"with a as (insert into t values (1) returning id) select * from a"}`,
			neon + `{"queries":[{"query":"select 1"},{"query":"insert into t values (1)"}]}`,
			"POST https://api.cloudflare.com/client/v4/accounts/1/d1/database/2/query\n" + `{"sql":"INSERT INTO t VALUES (?)"}`,
			rest + "users\nprefer: return=representation", rest + "rpc/increment_credits", slack + "chat.postMessage", "GET https://api.telegram.org/bot1/sendMessage?text=a",
			sheets + "values/A1:append", "POST https://gmail.googleapis.com/gmail/v1/users/me/messages/send",
			"POST https://api.notion.com/v1/pages", "PATCH https://api.notion.com/v1/blocks/1/children", "POST https://es.example/logs/_doc",
			redis + "\n" + `["INCRBY","a",2]`, redis + "/multi-exec\n" + `[["set","a",1],["lpush","b",1]]`, "POST https://qstash.upstash.io/v2/publish/https://a.example/hook",
			"POST https://a.convex.cloud/api/mutation\n" + `{"path":"tasks:create"}`, "POST https://api.stripe.com/v1/checkout/sessions", "POST https://api.stripe.com/v1/customers",
			"POST https://sqs.us-east-1.amazonaws.com/\nx-amz-target: AmazonSQS.SendMessage", "POST https://api.mailer.example/v1/messages",
		},
		mock.Model: {
			"POST https://api.openai.com/v1/chat/completions", "POST https://api.openai.com/v1/responses", "POST https://api.openai.com/v1/audio/speech",
			"POST https://a.openai.azure.com/openai/deployments/small/embeddings?api-version=1", "POST https://api.anthropic.com/v1/messages?beta=true",
			"POST https://generativelanguage.googleapis.com/v1beta/models/g:streamGenerateContent?alt=sse", "POST http://localhost:11434/api/chat",
			"POST https://bedrock-runtime.us-east-1.amazonaws.com/model/m/converse", "POST https://api.cohere.com/v2/chat", "POST https://queue.fal.run/fal-ai/flux",
		},
	} {
		for _, text := range requests {
			if got, _ := mock.Classify(request(text)); got != want {
				t.Errorf("%s\nis %s, want %s", text, got, want)
			}
		}
	}
}

func TestWhereAnIdempotencyKeyMayBe(t *testing.T) {
	for rest, want := range map[string]string{
		"\nidempotency-key: k": "k", "\nx-idempotency-key: k": "k", "\npaypal-request-id: k": "k", "\nupstash-deduplication-id: k": "k",
		"\n" + `{"idempotency_key":"k"}`: "k", "\n" + `{"idempotencyKey":"k"}`: "k", "\n" + `{"ClientToken":"k"}`: "k", "\n" + `{"dedup_key":"k"}`: "k",
		"\namount=1&idempotency_key=k": "k", "?idempotencyKey=k": "k", "\nidempotency-key: \n" + `{"idempotency_key":"k"}`: "k",
		"": "", "\nx-request-id: k": "", "\n" + `{"key":"k","link":"/a?b&idempotency_key=k"}`: "", "\n" + `["a&idempotency_key=k"]`: "",
	} {
		if _, got := mock.Classify(request("POST https://a.example/pay" + rest)); got != want {
			t.Errorf("%q has the key %q, want %q", rest, got, want)
		}
	}
}
