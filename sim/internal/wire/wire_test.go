package wire

import (
	"bufio"
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

var marker = Marker{MarkerStart, 1, 2, 3, 4, 5, 6, 7}

func TestSplitterTellsMessagesFromOutputAtAnyCut(t *testing.T) {
	messages := []tracer.Event{
		{Kind: tracer.MemoHit, Run: tracer.NoRun, Step: "\xff\n", Repeat: 2, Line: 3, Goroutine: 4, Count: 5},
		{Kind: tracer.Parked, State: "a", Code: "b", Text: "c", Value: "d", Stack: strings.Repeat("long ", 400)},
	}
	const nearMiss = "text \xff\x01\x02\x03\x04\x05\x06 and \xff"
	var stream bytes.Buffer
	writer := Writer{To: &stream, Marker: marker}
	for _, message := range messages {
		stream.WriteString(nearMiss)
		if err := writer.Write(message); err != nil {
			t.Fatal(err)
		}
	}
	for size := 1; size < 600; size++ {
		var got []tracer.Event
		var output []byte
		splitter := Splitter{
			Marker:  marker,
			Message: func(e tracer.Event) error { got = append(got, e); return nil },
			Output:  func(text []byte) error { output = append(output, text...); return nil },
		}
		for piece := range slices.Chunk(stream.Bytes(), size) {
			if _, err := splitter.Write(piece); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, messages) || string(output) != nearMiss+nearMiss {
			t.Fatalf("in pieces of %d: got %q and %+v", size, output, got)
		}
	}
}

// pieces keeps each write apart.
type pieces [][]byte

func (p *pieces) Write(data []byte) (int, error) {
	*p = append(*p, slices.Clone(data))
	return len(data), nil
}

func TestQueuedMessagesKeepTheirOrderInWritesThatAPipeKeepsWhole(t *testing.T) {
	const count = 100
	var writes pieces
	writer := Writer{To: &writes, Marker: marker}
	for i := range count {
		send := writer.Queue
		if i == count-1 {
			send = writer.Write
		}
		if err := send(tracer.Event{Kind: tracer.Finalized, Run: i}); err != nil {
			t.Fatal(err)
		}
	}
	next := 0
	for _, piece := range writes {
		splitter := Splitter{Marker: marker, Message: func(e tracer.Event) error {
			if e.Run == next {
				next++
			}
			return nil
		}}
		if _, err := splitter.Write(piece); err != nil || len(piece) > atomicWrite {
			t.Fatalf("a write of %d bytes: %v", len(piece), err)
		}
	}
	if next != count || len(writes) > count/5 {
		t.Errorf("%d messages came in order, in %d writes", next, len(writes))
	}
}

func TestCutRefusesHalfAMessage(t *testing.T) {
	whole := Append(nil, tracer.Event{Kind: tracer.Print, Stack: "text"})
	for size := range whole {
		if _, _, err := Cut(whole[:size]); err == nil {
			t.Errorf("%d of %d bytes passed", size, len(whole))
		}
	}
}

func TestJobCarriesItsMemo(t *testing.T) {
	key := sim.Key{ID: "\xff", Repeat: 1}
	for _, record := range []sim.Record{
		{Value: []byte("1")}, {Failed: true}, {Until: time.Unix(1e12, 5).UTC(), Attempts: 3, AfterCancel: true},
		{Failed: true, Error: "no", At: time.Unix(1e9, 7).UTC(), Order: 300, Cancelled: true},
	} {
		var pipe bytes.Buffer
		if err := (&Job{Marker: marker, History: Append(nil, SaveMessage(key, record))}).Write(&pipe); err != nil {
			t.Fatal(err)
		}
		job, err := ReadJob(bufio.NewReader(&pipe))
		if err != nil {
			t.Fatal(err)
		}
		message, _, _ := Cut(job.History)
		if gotKey, got := Saved(message); gotKey != key || !reflect.DeepEqual(got, record) || job.Marker != marker {
			t.Errorf("got %v %+v, want %+v", gotKey, got, record)
		}
	}
}
