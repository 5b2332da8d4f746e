package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reentry/sim/lab"
)

func TestSizes(t *testing.T) {
	const refused = 0
	for text, want := range map[string]int64{
		"4096": 4096, "3B": 3, "64kb": 64 << 10, "16 MB": 16 << 20, "2M": 2 << 20, "1.5GiB": 3 << 29,
		"": refused, "0": refused, "-1MB": refused, "MB": refused, "1BM": refused, "1,5GB": refused, "NaN": refused, "1e30": refused,
	} {
		if got, err := parseSize(text); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestEachLimitHasItsFlag(t *testing.T) {
	var got lab.Limits
	err := limitFlags(&got).Parse(strings.Fields("--timeout 300ms --max-events 5 --max-output 10 --max-result 3B --max-memory 60MB"))
	if want := (lab.Limits{Time: 300 * time.Millisecond, Events: 5, Output: 10, Result: 3, Memory: 60 << 20}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var manual strings.Builder
	for _, page := range pages {
		data, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual.Write(data)
	}
	want := func(name string) {
		if !strings.Contains(manual.String(), name) {
			t.Errorf("docs/ does not mention %s", name)
		}
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		want(cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { want("--" + f.Name) })
		for _, sub := range cmd.Commands() {
			if cmd.Name() != "completion" && sub.Name() != "help" {
				visit(sub)
			}
		}
	}
	visit(new(app).rootCommand())
}
