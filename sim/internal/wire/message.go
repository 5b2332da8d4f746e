package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"time"

	"reentry/sim"
	"reentry/tracer"
)

var errDamaged = errors.New("the child process sent a damaged message")

// Append encodes a message. JSON would cost more than the memo hit that it reports.
func Append(b []byte, e tracer.Event) []byte {
	for _, n := range [...]int{e.Run, e.Repeat, e.Line, e.Goroutine, e.Count} {
		b = binary.AppendVarint(b, int64(n))
	}
	var inside []byte
	if e.Inside != nil {
		inside, _ = json.Marshal(e.Inside) // strings and integers always encode
	}
	for _, s := range [...]string{string(e.Kind), e.Step, string(e.State), string(e.Code), e.Text, e.Value, e.Stack, e.File, e.Function, string(inside)} {
		b = append(binary.AppendVarint(b, int64(len(s))), s...)
	}
	return b
}

// Cut decodes the first message in b.
func Cut(b []byte) (e tracer.Event, rest []byte, err error) {
	number := func() int {
		n, size := binary.Varint(b)
		if size <= 0 {
			err = errDamaged
			return 0
		}
		b = b[size:]
		return int(n)
	}
	text := func() (field string) {
		size := number()
		if size < 0 || size > len(b) {
			err = errDamaged
			return ""
		}
		field, b = string(b[:size]), b[size:]
		return field
	}
	e = tracer.Event{
		Run: number(), Repeat: number(), Line: number(), Goroutine: number(), Count: number(),
		Kind: tracer.Kind(text()), Step: text(), State: tracer.State(text()), Code: tracer.Code(text()), Text: text(), Value: text(), Stack: text(),
		File: text(), Function: text(),
	}
	if inside := text(); inside != "" {
		if e.Inside = new(tracer.Inside); json.Unmarshal([]byte(inside), e.Inside) != nil {
			err = errDamaged
		}
	}
	return e, b, err
}

// A packedRecord has the fields of a record that an event has no place for. Every
// process reads the whole memo, so they are sent as fixed-size numbers, not as JSON.
type packedRecord struct {
	Until, At                      instant
	Order, Attempts                int64
	Failed, Cancelled, AfterCancel bool
}

// An instant is a time of any year, which JSON can't encode.
type instant struct{ Seconds, Nanoseconds int64 }

func instantOf(t time.Time) instant { return instant{t.Unix(), int64(t.Nanosecond())} }
func (i instant) time() time.Time   { return time.Unix(i.Seconds, i.Nanoseconds).UTC() }

func pack(fixedSize any) string {
	packed, _ := binary.Append(nil, binary.BigEndian, fixedSize)
	return string(packed)
}

func unpack[T any](field string) (value T) {
	_, _ = binary.Decode([]byte(field), binary.BigEndian, &value) // an empty field gives zero
	return value
}

// SaveMessage asks the parent to save a record.
func SaveMessage(key sim.Key, r sim.Record) tracer.Event {
	packed := pack(packedRecord{instantOf(r.Until), instantOf(r.At), int64(r.Order), int64(r.Attempts), r.Failed, r.Cancelled, r.AfterCancel})
	return tracer.Event{Kind: Save, Step: key.ID, Repeat: key.Repeat, Value: string(r.Value), Text: r.Error, Code: tracer.Code(packed)}
}

// Saved is the reverse of [SaveMessage].
func Saved(e tracer.Event) (sim.Key, sim.Record) {
	p := unpack[packedRecord](string(e.Code))
	return sim.Key{ID: e.Step, Repeat: e.Repeat}, sim.Record{
		Value: append(json.RawMessage(nil), e.Value...), Error: e.Text, Until: p.Until.time(), At: p.At.time(),
		Order: int(p.Order), Attempts: int(p.Attempts), Failed: p.Failed, Cancelled: p.Cancelled, AfterCancel: p.AfterCancel,
	}
}

// PackTime returns a time as a field of a message.
func PackTime(t time.Time) string { return pack(instantOf(t)) }

// UnpackTime is the reverse of [PackTime].
func UnpackTime(field string) time.Time { return unpack[instant](field).time() }

// A Marker begins every frame. Its first byte must be [MarkerStart].
type Marker [8]byte

// MarkerStart is in no UTF-8 text, so text is never held back as half a marker.
const MarkerStart = 0xFF

const (
	headerSize  = len(Marker{}) + 2
	atomicWrite = 512 // POSIX pipes never split a write of up to this many bytes
	moreFlag    = 1 << 15
)

// A Writer writes messages as frames. It is not for concurrent use.
type Writer struct {
	To      io.Writer
	Marker  Marker
	message []byte
	frames  []byte // not yet sent
}

// Write sends a message at once. A buffer would lose it in a crash, and let
// prints overtake it.
func (w *Writer) Write(e tracer.Event) error {
	if err := w.Queue(e); err != nil {
		return err
	}
	return w.flush()
}

// Queue lets a message wait for the next, so that a few share a system call.
func (w *Writer) Queue(e tracer.Event) error {
	w.message = Append(w.message[:0], e)
	for rest := w.message; len(rest) > 0; {
		size := min(len(rest), atomicWrite-headerSize)
		if len(w.frames)+headerSize+size > atomicWrite {
			if err := w.flush(); err != nil {
				return err
			}
		}
		header := uint16(size)
		if size < len(rest) {
			header |= moreFlag
		}
		w.frames = binary.BigEndian.AppendUint16(append(w.frames, w.Marker[:]...), header)
		w.frames, rest = append(w.frames, rest[:size]...), rest[size:]
	}
	return nil
}

func (w *Writer) flush() error {
	_, err := w.To.Write(w.frames)
	w.frames = w.frames[:0]
	return err
}

// A Splitter separates a child's messages from its output, which may arrive in pieces of any size. An
// error from either function stops it.
type Splitter struct {
	Marker  Marker
	Message func(tracer.Event) error
	Output  func([]byte) error

	held    []byte // what may be the start of a frame
	message []byte // the frames so far of a long message
}

// Write implements [io.Writer].
func (s *Splitter) Write(p []byte) (_ int, err error) {
	s.held = append(s.held, p...)
	data := s.held
	for err == nil {
		if text := s.outputBefore(data); text > 0 {
			data, err = data[text:], s.Output(data[:text])
			continue
		}
		if len(data) < headerSize {
			break
		}
		header := binary.BigEndian.Uint16(data[len(s.Marker):])
		end := headerSize + int(header&^moreFlag)
		if len(data) < end {
			break
		}
		if s.message, data = append(s.message, data[headerSize:end]...), data[end:]; header&moreFlag == 0 {
			err = s.deliver()
		}
	}
	s.held = append(s.held[:0], data...)
	return len(p), err
}

func (s *Splitter) deliver() error {
	e, _, err := Cut(s.message)
	if s.message = s.message[:0]; err != nil {
		return err
	}
	return s.Message(e)
}

func (s *Splitter) outputBefore(data []byte) int {
	if at := bytes.Index(data, s.Marker[:]); at >= 0 {
		return at
	}
	for at := max(0, len(data)-len(s.Marker)); at < len(data); at++ {
		if bytes.HasPrefix(s.Marker[:], data[at:]) {
			return at
		}
	}
	return len(data)
}
