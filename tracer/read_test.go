package tracer

import (
	"encoding/json"
	"testing"
)

func TestWhatReplayRepeatsIsReadTheQuickWay(t *testing.T) {
	for _, want := range []Event{
		{Kind: MemoHit, Run: 3, Step: "pack it", Repeat: 2, Line: 11, Goroutine: 7, Micros: 99},
		{Kind: Finalized, Run: 0, Step: "a"},
	} {
		if got, ok := parseBrief(want.appendJSON(nil)); !ok || got != want {
			t.Errorf("got %+v, %v; want %+v", got, ok, want)
		}
	}
}

func FuzzParseBriefAgreesWithJSON(f *testing.F) {
	for _, rest := range []string{
		`}`, `,"run":1,"step":"a","repeat":2,"line":3,"goroutine":4,"us":5}`, `,"run":01}`, `,"run":}`, `,"run":1.5}`,
		`,"step":"a\"b"}`, `,"step":"步"}`, `,"step":"a}`, `,"us":99999999999999999999}`, `,"line":1,"new":2}`,
	} {
		f.Add([]byte(`{"kind":"memo_hit"` + rest))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		want := Event{Run: NoRun}
		err := json.Unmarshal(line, &want)
		if got, ok := parseBrief(line); ok && (err != nil || got != want) {
			t.Errorf("got %+v, and package json gives %+v, %v", got, want, err)
		}
	})
}
