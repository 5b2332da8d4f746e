package wire

import (
	"bytes"
	"encoding/binary"
	"io"

	"reentry/tracer"
)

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
