package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"go.etcd.io/bbolt"

	"reentry/sim"
)

// The file has two buckets:
//
//	reentry-memo  "version" → decimal, "state" → stateV1
//	steps         serial number → stepV1
//
// Steps are keyed by a serial number since bbolt takes neither an empty key nor
// a long one, and since that keeps their order. bbolt has no checksum on data,
// so each value is JSON after a CRC-32 of its key and itself.
const version = 1

var (
	headBucket  = []byte("reentry-memo")
	stepsBucket = []byte("steps")
	versionKey  = []byte("version")
	stateKey    = []byte("state")
)

// Text is stored as bytes, for JSON would alter a string that is not UTF-8.
type (
	stepV1 struct {
		ID     []byte    `json:"id"`
		Repeat int       `json:"repeat,omitempty"`
		Value  []byte    `json:"value,omitempty"`
		Failed bool      `json:"failed,omitempty"`
		Error  []byte    `json:"error,omitempty"`
		Until  time.Time `json:"until,omitzero"`
	}
	stateV1 struct {
		Ahead time.Duration `json:"ahead,omitempty"`
		Inbox []signalV1    `json:"inbox,omitempty"`
	}
	signalV1 struct {
		Name  []byte    `json:"name"`
		Value []byte    `json:"value,omitempty"`
		At    time.Time `json:"at,omitzero"`
	}
)

// contents is all that a file holds.
type contents struct {
	steps map[sim.Key]savedStep
	state State
}

type savedStep struct {
	serial uint64 // from 1
	record sim.Record
}

// isBlank reports whether nothing was ever committed to the database.
func isBlank(tx *bbolt.Tx) bool { return tx.ID() <= 1 }

func putBuckets(tx *bbolt.Tx) error {
	head, err := tx.CreateBucket(headBucket)
	if err != nil {
		return err
	}
	_, err = tx.CreateBucket(stepsBucket)
	return errors.Join(err, head.Put(versionKey, []byte(strconv.Itoa(version))), putState(tx, State{}))
}

// putStep adds a step in place of the one numbered old, if there is one.
func putStep(tx *bbolt.Tx, key sim.Key, r sim.Record, old uint64) (serial uint64, err error) {
	steps := tx.Bucket(stepsBucket)
	if serial, err = steps.NextSequence(); err != nil {
		return 0, err
	}
	if err := steps.Delete(binary.BigEndian.AppendUint64(nil, old)); err != nil {
		return 0, err
	}
	if old == 0 {
		// The head's sequence counts the steps, so that a lost one is noticed.
		if _, err := tx.Bucket(headBucket).NextSequence(); err != nil {
			return 0, err
		}
	}
	step := stepV1{[]byte(key.ID), key.Repeat, r.Value, r.Failed, []byte(r.Error), r.Until}
	return serial, put(steps, binary.BigEndian.AppendUint64(nil, serial), step)
}

func putState(tx *bbolt.Tx, state State) error {
	stored := stateV1{Ahead: state.Ahead}
	for _, s := range state.Inbox {
		stored.Inbox = append(stored.Inbox, signalV1{[]byte(s.Name), s.Value, s.At})
	}
	return put(tx.Bucket(headBucket), stateKey, stored)
}

func readContents(tx *bbolt.Tx) (contents, error) {
	head := tx.Bucket(headBucket)
	if head == nil {
		return contents{}, errors.New("it is another program's bbolt database, not a memo")
	}
	switch v, err := strconv.Atoi(string(head.Get(versionKey))); {
	case err != nil || v < 1:
		return contents{}, damaged("it has no version")
	case v > version:
		return contents{}, fmt.Errorf("it has format version %d and this reentry reads version %d: use a newer reentry", v, version)
	}
	state, err := get[stateV1](head, stateKey)
	if err != nil {
		return contents{}, err
	}
	c := contents{state: State{Ahead: state.Ahead}}
	for _, s := range state.Inbox {
		c.state.Inbox = append(c.state.Inbox, Signal{string(s.Name), s.Value, s.At})
	}
	if c.steps, err = readSteps(tx.Bucket(stepsBucket)); err != nil {
		return contents{}, err
	}
	if uint64(len(c.steps)) != head.Sequence() {
		return contents{}, damaged("steps are missing")
	}
	return c, nil
}

func readSteps(bucket *bbolt.Bucket) (map[sim.Key]savedStep, error) {
	if bucket == nil {
		return nil, damaged("steps are missing")
	}
	steps := map[sim.Key]savedStep{}
	var last uint64
	err := bucket.ForEach(func(key, _ []byte) error {
		serial := binary.BigEndian.Uint64(key)
		if serial <= last || serial > bucket.Sequence() {
			return damaged("steps are out of order")
		}
		last = serial
		s, err := get[stepV1](bucket, key)
		record := sim.Record{Value: s.Value, Failed: s.Failed, Error: string(s.Error), Until: s.Until}
		steps[sim.Key{ID: string(s.ID), Repeat: s.Repeat}] = savedStep{serial, record}
		return err
	})
	return steps, err
}

func put[T stepV1 | stateV1](bucket *bbolt.Bucket, key []byte, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, append(checksum(key, data), data...))
}

func get[T stepV1 | stateV1](bucket *bbolt.Bucket, key []byte) (value T, err error) {
	stored := bucket.Get(key)
	if len(stored) < crc32.Size {
		return value, damaged("a record is missing")
	}
	sum, data := stored[:crc32.Size], stored[crc32.Size:]
	if !bytes.Equal(sum, checksum(key, data)) || json.Unmarshal(data, &value) != nil {
		return value, damaged("a record fails its checksum")
	}
	return value, nil
}

func checksum(key, data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, data))
}
