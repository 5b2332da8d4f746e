package export

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"reentry/assets"
	"reentry/tui/internal/pane"
	"reentry/tui/internal/text"
)

const (
	wideColumns, phoneColumns = 104, 48
	mostWideRows              = 32

	mostTraceFrames = 400
	mostBeatFrames  = 100
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

type pageData struct {
	Title, Summary string
	Lesson         bool
	Sections       []section
	Style          template.CSS
	Script         template.JS
	Player         player
}

// A section is what a beat has in the page itself, and so without the script.
type section struct {
	Title   string
	Prose   template.HTML
	Picture string
}

// A player is what the page's script draws from. Frames have most of their
// lines in common, so each line is stored once.
type player struct {
	Columns [2]int     `json:"columns"`
	Beats   []beatReel `json:"beats"`
	Reels   [][]frame  `json:"reels"`
	Lines   [][]piece  `json:"lines"`

	lineIDs map[string]int
	reelIDs map[reelKey]int
}

type beatReel struct {
	Reel  int `json:"reel"`
	Frame int `json:"frame"`
}

type reelKey struct {
	of     *recording
	panes  string
	events string
}

type frame struct {
	Position string   `json:"position"`
	Sentence string   `json:"sentence"`
	Pictures [2][]int `json:"pictures"` // lines, at each of the player's widths
}

func page(m *Material) ([]byte, error) {
	data := pageData{
		Title: m.title, Summary: m.summary, Lesson: m.lesson, Script: template.JS(pageScript),
		Style:  template.CSS(variables(assets.Dark) + "@media (prefers-color-scheme: light), print {" + variables(assets.Light) + "}" + hueClasses() + pageStyle),
		Player: player{Columns: [2]int{wideColumns, phoneColumns}, lineIDs: map[string]int{}, reelIDs: map[reelKey]int{}},
	}
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.CJK)) // it drops raw HTML
	for _, b := range m.beats {
		var prose strings.Builder
		if err := renderer.Convert([]byte(b.prose), &prose); err != nil {
			return nil, err
		}
		most, pictured := mostBeatFrames, b.event
		if !m.lesson {
			most, pictured = mostTraceFrames, b.Len()-1
		}
		picture := strings.Join(unstyled(b.stacked(b.panes, pictured, phoneColumns)), "\n")
		data.Sections = append(data.Sections, section{b.title, template.HTML(prose.String()), picture})
		data.Player.add(b, most)
	}
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, data)
	return out.Bytes(), err
}

func (p *player) add(b beat, most int) {
	events := b.stops(-1, b.Len()-1, most)
	at, found := slices.BinarySearch(events, b.event)
	if !found {
		events = slices.Insert(events, at, b.event)
	}
	key := reelKey{b.recording, fmt.Sprint(b.panes), fmt.Sprint(events)}
	if b.opens != (pane.View{}) { // one of its frames is its own
		key.events += fmt.Sprint(b.event, b.opens)
	}
	if _, drawn := p.reelIDs[key]; !drawn {
		p.reelIDs[key] = len(p.Reels)
		p.Reels = append(p.Reels, p.reel(b, events))
	}
	p.Beats = append(p.Beats, beatReel{p.reelIDs[key], at})
}

func (p *player) reel(b beat, events []int) []frame {
	layout := shortestLayout(b.set, b.panes)
	frames := make([]frame, len(events))
	for i, event := range events {
		wide := append(b.set.Picture(layout, event, b.view(event)), b.stacked(layout.Hidden, event, wideColumns)...)
		frames[i] = frame{b.position(event), b.At(event).Sentence(), [2][]int{p.store(wide), p.store(b.stacked(b.panes, event, phoneColumns))}}
	}
	return frames
}

// shortestLayout returns the lowest layout in which each pane has its height,
// or else the highest that a browser's window is likely to hold.
func shortestLayout(set *pane.Set, names []pane.Name) pane.Layout {
	for rows := 3; ; rows++ {
		layout := set.Arrange(pane.Plan{Panes: names}, wideColumns, rows)
		cramped := slices.ContainsFunc(layout.Slots, func(slot pane.Slot) bool { return slot.H < set.Height(slot.Name, slot.W) })
		if rows == mostWideRows || len(layout.Hidden) == 0 && !cramped {
			return layout
		}
	}
}

func (p *player) store(picture []text.Line) []int {
	var ids []int
	for _, line := range picture {
		drawn := pieces(line)
		var key strings.Builder
		for _, piece := range drawn {
			key.WriteString(piece[0] + "\n" + piece[1] + "\n")
		}
		id, stored := p.lineIDs[key.String()]
		if !stored {
			id = len(p.Lines)
			p.lineIDs[key.String()], p.Lines = id, append(p.Lines, drawn)
		}
		ids = append(ids, id)
	}
	return ids
}
