package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Summary is a report's last word: how much was found, what was covered and what was not.
func (r Report) Summary() string {
	if len(r.Findings) == 0 {
		return "No finding. " + r.Coverage.String()
	}
	return counted(len(r.Findings), "finding") + ". " + r.Coverage.String()
}

// Notes say what kept a search from seeing more, given its [Options.Events].
func (c Coverage) Notes(given map[string][]json.RawMessage) (notes []string) {
	if len(c.Requests) > 0 {
		notes = append(notes, fmt.Sprintf("Requests were not sent, and got an empty success, such as %s. "+
			"Give such a step a true result with --result STEP=JSON, or use --allow-network.", c.Requests[0]))
	}
	if c.Ending != "" {
		notes = append(notes, fmt.Sprintf("With nothing done to it the workflow %s. No step after that was seen; --input, --result or --send may take it further.", c.Ending))
	}
	for _, event := range c.Events {
		if given[event] == nil {
			notes = append(notes, fmt.Sprintf("The event %q was sent with the value true. Give another with --send.", event))
		}
	}
	for _, event := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(c.Events, event) {
			notes = append(notes, fmt.Sprintf("Nothing waited for the event %q.", event))
		}
	}
	return notes
}
