package timeline

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// More than these cannot be told apart in a terminal.
const mostMeasures, mostSeries = 4, 5

// A Measure is one quantity plotted against another. A printed line such as
// "park runs=10 heap=52 goroutines=20" gives its series a point in one measure
// for each number after the first.
type Measure struct {
	X, Y     string // the quantities' names
	Min, Max Point  // over the whole trace, so that the axes do not move
	Series   []Series
}

// A Series is the points printed under one name, so far.
type Series struct {
	Name   string
	Points []Point

	printed eventList
}

// A Point is a place on a chart.
type Point struct{ X, Y float64 }

func (t *Timeline) measure(at int32, line string) {
	const longest = 256
	words := strings.Fields(either(len(line) <= longest, line, ""))
	if len(words) < 3 || strings.Contains(words[0], "=") {
		return
	}
	names, values := make([]string, len(words)-1), make([]float64, len(words)-1)
	for i, word := range words[1:] {
		name, number, _ := strings.Cut(word, "=")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || math.IsNaN(value) || math.Abs(value) > 1e100 {
			return
		}
		names[i], values[i] = name, value
	}
	for i := 1; i < len(names); i++ {
		t.plot(at, words[0], names[0], names[i], Point{values[0], values[i]})
	}
}

func (t *Timeline) plot(at int32, series, x, y string, p Point) {
	i := slices.IndexFunc(t.measures, func(m Measure) bool { return m.X == x && m.Y == y })
	if i < 0 {
		if i = len(t.measures); i == mostMeasures {
			return
		}
		t.measures = append(t.measures, Measure{X: x, Y: y, Min: p, Max: p})
	}
	m := &t.measures[i]
	j := slices.IndexFunc(m.Series, func(s Series) bool { return s.Name == series })
	if j < 0 {
		if j = len(m.Series); j == mostSeries {
			return
		}
		m.Series = append(m.Series, Series{Name: series})
	}
	m.Series[j].Points, m.Series[j].printed = append(m.Series[j].Points, p), append(m.Series[j].printed, at)
	m.Min, m.Max = Point{min(m.Min.X, p.X), min(m.Min.Y, p.Y)}, Point{max(m.Max.X, p.X), max(m.Max.Y, p.Y)}
}

// Measures returns every measure of the trace, with the points printed so far.
func (s State) Measures() []Measure {
	measures := slices.Clone(s.t.measures)
	for i, m := range s.t.measures {
		measures[i].Series = slices.Clone(m.Series)
		for j, series := range m.Series {
			measures[i].Series[j].Points = series.Points[:series.printed.upTo(s.Index)]
		}
	}
	return measures
}
