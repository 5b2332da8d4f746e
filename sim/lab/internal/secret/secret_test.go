package secret

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestEverySpellingIsHidden(t *testing.T) {
	set := Find([]string{
		"API_KEY=sk_test_dummy", `DB_PASSWORD=p@ss "w/rd"&é\x`, "DATABASE_URL=postgres://app:hunter%212@db/shop",
		"HOOK=https://hooks.test/T1/a1b2c3d4e5f6g7h8i9j0k1", "PRIVATE_KEY=-----BEGIN-----\nMII1a2b3c4d5e6f7g8h9i0jk\n-----END-----",
	}, "")
	for text, want := range map[string]string{
		"POST /?key=sk_test_dummy&a=sk_test_dummy":  "POST /?key=$API_KEY&a=$API_KEY",
		`"Bearer sk_test_d…`:                        `"Bearer $API_KEY…`,
		`"p@ss \"w/rd\"\u0026é\\x"`:                 `"$DB_PASSWORD"`,
		`"\"p@ss \\\"w/rd\\\"&\\u00e9\\\\x\""`:      `"\"$DB_PASSWORD\""`,
		"p%40ss+%22w%2frd%22%26%C3%A9%5Cx":          "$DB_PASSWORD",
		"p%40ss%2…":                                 "$DB_PASSWORD…",
		"postgres://app:hunter%212@db/shop":         "$DATABASE_URL",
		"postgres://app:hunt…":                      "postgres://app:$DATABASE_URL…",
		"{ password: 'hunter!2' }":                  "{ password: '$DATABASE_URL' }",
		"path /T1/a1b2c3d4e5f6g7h8i9j0k1":           "path /T1/$HOOK",
		"MII1a2b3c4d5e6f7g8h9i0jk":                  "$PRIVATE_KEY",
		"https://hooks.te… and sk_test_other, sk_…": "https://hooks.te… and sk_test_other, sk_…",

		base64.StdEncoding.EncodeToString([]byte("me:sk_test_dummy")): "bWU6$API_KEYQ==",
	} {
		if got := set.Hide(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestOrdinaryValuesAreNoSecrets(t *testing.T) {
	for _, variable := range []string{
		"HOME=/home/someone", "PATH=/nix/store/a1b2c3d4e5f6g7h8i9j0k1/bin:/bin", "LANG=en_US.UTF-8", "USER=someone", "PWD=/gone/away", "PORT=3000",
		"NODE_ENV=production", "USE_AUTH=true", "MAX_TOKENS=100000", "TOKEN_TTL=86400000", "SSH_AUTH_SOCK=/run/agent", "SORT_KEY=created_at",
		"NEXTAUTH_URL=http://localhost:3000", "GITHUB_SHA=a1b2c3d4e5f6a7b8c9d0a1b2c3d4", "GIT_AUTHOR_NAME=someone", "DB_PASSWORD=password",
	} {
		if set := Find([]string{variable}, "order.created_at"); set.all != nil {
			t.Errorf("%s has the secrets %v", variable, set.all)
		}
	}
}

func TestDotenvAsPeopleSaveIt(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".env.local"), []byte("\uFEFFA=one # note\r\n# B=no\r\nexport C = \"two\r\nlines\"\r\nD='x#y'"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := InDotenv(dir), []string{"A=one", "C=two\nlines", "D=x#y"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
