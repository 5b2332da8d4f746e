package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/view/theme"
)

// addLimitFlags gives the limits to a command that runs users' code.
func (a *app) addLimitFlags(cmd *cobra.Command) {
	a.limits = lab.DefaultLimits
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var((*timeFlag)(&a.limits.Time), "timeout", "stop after running for `DURATION`")
	flags.Var((*countFlag)(&a.limits.Events), "max-events", "stop after `N` events")
	flags.Var((*sizeFlag)(&a.limits.Output), "max-output", "stop after printing `SIZE`")
	flags.Var((*sizeFlag)(&a.limits.Result), "max-result", "stop at a step's result above `SIZE`")
	flags.Var((*sizeFlag)(&a.limits.Memory), "max-memory", "stop when memory passes `SIZE`")
}

type timeFlag time.Duration

func (f *timeFlag) Type() string   { return "duration" }
func (f *timeFlag) String() string { return time.Duration(*f).String() }

func (f *timeFlag) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("want a duration above zero, such as 500ms or 2m")
	}
	*f = timeFlag(d)
	return nil
}

type countFlag int64

func (f *countFlag) Type() string   { return "number" }
func (f *countFlag) String() string { return strconv.FormatInt(int64(*f), 10) }

func (f *countFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return errors.New("want a whole number, from 1")
	}
	*f = countFlag(n)
	return nil
}

// A sizeFlag is a number of bytes.
type sizeFlag int64

var sizeUnits = map[string]float64{
	"": 1, "B": 1,
	"K": 1 << 10, "KB": 1 << 10, "KIB": 1 << 10,
	"M": 1 << 20, "MB": 1 << 20, "MIB": 1 << 20,
	"G": 1 << 30, "GB": 1 << 30, "GIB": 1 << 30,
}

func (f *sizeFlag) Type() string { return "size" }

func (f *sizeFlag) String() string {
	for _, unit := range []string{"GB", "MB", "KB"} {
		if size := sizeFlag(sizeUnits[unit]); *f%size == 0 {
			return fmt.Sprintf("%d%s", *f/size, unit)
		}
	}
	return strconv.FormatInt(int64(*f), 10)
}

func (f *sizeFlag) Set(text string) error {
	text = strings.ToUpper(text)
	digits := strings.TrimRight(text, "KMGIB")
	n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if n *= sizeUnits[text[len(digits):]]; err == nil && n >= 1 && n < math.MaxInt64 {
		*f = sizeFlag(n)
		return nil
	}
	return errors.New("want a size above zero, such as 4096, 64KB, 16MB or 1.5GB")
}

type themeFlag struct{ chosen *theme.Theme }

func (f themeFlag) Type() string   { return "name" }
func (f themeFlag) String() string { return f.chosen.Name() }

func (f themeFlag) Set(name string) (err error) {
	*f.chosen, err = theme.Named(name)
	return err
}

// nearestFlag names the flags that an unknown one may have been meant for.
func nearestFlag(cmd *cobra.Command, err error) error {
	missing, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || missing.GetSpecifiedShortnames() != "" {
		return err
	}
	unknown := &lessons.UnknownError{What: "flag", Name: "--" + missing.GetSpecifiedName()}
	cmd.Flags().VisitAll(func(f *pflag.Flag) { unknown.Known = append(unknown.Known, "--"+f.Name) })
	return unknown
}

func oneOf(names []string) string {
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
