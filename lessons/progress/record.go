package progress

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"reentry/lessons"
	"reentry/lessons/internal/disk"
	"reentry/tracer/textfile"
)

const (
	formatName    = "reentry-progress"
	formatVersion = 1
	maxFileBytes  = 16 << 20
)

var errDamaged = errors.New("the file is damaged")

// A record is a progress file. It is keyed by names that outlast an edit of the course.
type record struct {
	stamp
	Lesson      string                    `json:"lesson,omitempty"` // the last visited
	Lessons     map[string]lessonRecord   `json:"lessons,omitempty"`
	Predictions map[string]string         `json:"predictions,omitempty"` // the chosen option's text
	Exercises   map[string]exerciseRecord `json:"exercises,omitempty"`
	Warned      []string                  `json:"warned,omitempty"` // packs' folders
	Language    lessons.Language          `json:"language,omitempty"`
}

type stamp struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type lessonRecord struct {
	Beat  string   `json:"beat"`
	Index int      `json:"index"` // for when that beat is gone
	Seen  []string `json:"seen"`
}

type exerciseRecord struct {
	Passed bool `json:"passed,omitempty"`
	Hints  int  `json:"hints,omitempty"`
}

func newRecord() *record {
	return &record{
		stamp: stamp{formatName, formatVersion}, Lessons: map[string]lessonRecord{},
		Predictions: map[string]string{}, Exercises: map[string]exerciseRecord{},
	}
}

func read(path string) (*record, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return newRecord(), nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if err != nil {
		return nil, err
	}
	r, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func decode(data []byte) (*record, error) {
	data = textfile.TrimMark(data)
	var s stamp // read alone first, as a later version may give the rest another shape
	if json.Unmarshal(data, &s) != nil || s.Format != formatName || s.Version < 1 {
		return nil, errDamaged
	}
	if s.Version > formatVersion {
		return nil, fmt.Errorf("it is version %d, newer than this reentry reads (%d), and is left as it is", s.Version, formatVersion)
	}
	r := newRecord()
	if json.Unmarshal(data, r) != nil || r.Lessons == nil || r.Predictions == nil || r.Exercises == nil {
		return nil, errDamaged
	}
	return r, nil
}

func (r *record) encode() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // strings and integers always encode
	return append(data, '\n')
}

func write(path string, r *record) error { return disk.Replace(path, r.encode()) }
