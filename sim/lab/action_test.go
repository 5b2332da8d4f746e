package lab

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestParseAction(t *testing.T) {
	for text, want := range map[string]Action{
		"run":                        {},
		"Crash  BETWEEN charge":      {crash: beforeSave, step: "charge"},
		`crash after "send an item"`: {crash: afterSave, step: "send an item"},
		"fail charge":                {step: "charge", failures: -1},
		"fail charge 2":              {step: "charge", failures: 2},
		"advance 3d":                 {advance: 72 * time.Hour},
		"advance 1.5d30m":            {advance: 36*time.Hour + 30*time.Minute},
		"deadline 300ms":             {deadline: 300 * time.Millisecond},
		"pass 3d":                    {pass: 72 * time.Hour},
		"Cancel":                     {cancel: true},
		"send ok":                    {event: "ok", payload: []byte("true")},
		"send ok null":               {event: "ok", payload: []byte("null")},
		`send ok {"by": "a b"}`:      {event: "ok", payload: []byte(`{"by": "a b"}`)},
	} {
		want.text = text
		if got, err := ParseAction(" " + text + "\r\n"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
}

func TestParseActionSaysWhatItWants(t *testing.T) {
	for text, want := range map[string]string{
		"": "want run,", "jump": "want run,", "run away": "nothing follows",
		"crash charge": "before|between|after", "crash after two words": "quotes",
		"fail": "STEP", "fail charge 0": "from 1", "fail two words": "quotes",
		"advance": "duration", "advance 3": "duration", "advance -1h": "duration", "advance -1d": "duration",
		"advance 0s": "duration", "advance 106752d": "duration", "advance 1hd": "duration", "advance 3 days": "duration",
		"send": "a name", "cancel it": "nothing follows", "pass": "duration", "send ok yes": "double quotes",
	} {
		if _, err := ParseAction(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
