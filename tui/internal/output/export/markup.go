package export

import (
	"encoding/binary"
	"encoding/json"
	"strings"

	"reentry/tui/internal/view/text"
)

// markup holds HTML as a tree in which equal parts are stored once, because the panes
// change little from one event to the next.
type markup struct {
	parts []part
	texts map[string]partID
	joins map[string]partID
	spans map[text.Span]partID
}

type partID int

// A part is some HTML, or other parts in a row.
type part struct {
	html string
	of   []partID
}

func newMarkup() *markup {
	return &markup{texts: map[string]partID{}, joins: map[string]partID{}, spans: map[text.Span]partID{}}
}

func (m *markup) text(html string) partID { return m.store(m.texts, html, part{html: html}) }

func (m *markup) join(ids ...partID) partID {
	if len(ids) == 1 {
		return ids[0]
	}
	key := make([]byte, 0, 3*len(ids))
	for _, id := range ids {
		key = binary.AppendUvarint(key, uint64(id))
	}
	return m.store(m.joins, string(key), part{of: ids})
}

func (m *markup) store(known map[string]partID, key string, p part) partID {
	id, stored := known[key]
	if !stored {
		id = partID(len(m.parts))
		known[key], m.parts = id, append(m.parts, p)
	}
	return id
}

// html returns the full text of a part.
func (m *markup) html(id partID) string {
	var b strings.Builder
	b.WriteString(m.parts[id].html)
	for _, inner := range m.parts[id].of {
		b.WriteString(m.html(inner))
	}
	return b.String()
}

func (p part) MarshalJSON() ([]byte, error) {
	if p.of != nil {
		return json.Marshal(p.of)
	}
	return json.Marshal(p.html)
}
