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
)

// addLimitFlags gives the limits to a command that runs users' code.
func (a *app) addLimitFlags(cmd *cobra.Command) {
	a.limits = lab.DefaultLimits
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(durationFlag(&a.limits.Time), "timeout", "stop after running for `DURATION`")
	flags.Var(flagValue[int64]{&a.limits.Events, parseCount, formatCount}, "max-events", "stop after `N` events")
	flags.Var(sizeFlag(&a.limits.Output), "max-output", "stop after printing `SIZE`")
	flags.Var(sizeFlag(&a.limits.Result), "max-result", "stop if a step's result is larger than `SIZE`")
	flags.Var(sizeFlag(&a.limits.Memory), "max-memory", "stop if memory use exceeds `SIZE`")
}

// A flagValue is a flag of any type. Its usage text must name the value, in backquotes.
type flagValue[T any] struct {
	value  *T
	parse  func(string) (T, error)
	format func(T) string
}

func (f flagValue[T]) Type() string   { return "value" }
func (f flagValue[T]) String() string { return f.format(*f.value) }

func (f flagValue[T]) Set(text string) (err error) {
	*f.value, err = f.parse(text)
	return err
}

func durationFlag(value *time.Duration) pflag.Value {
	return flagValue[time.Duration]{value, parseDuration, time.Duration.String}
}

func sizeFlag(bytes *int64) pflag.Value { return flagValue[int64]{bytes, parseSize, formatSize} }

func parseDuration(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return d, nil
	}
	return 0, errors.New("want a duration above zero, such as 500ms or 2m")
}

func parseCount(text string) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n > 0 {
		return n, nil
	}
	return 0, errors.New("want a whole number above zero")
}

func formatCount(n int64) string { return strconv.FormatInt(n, 10) }

var sizeUnits = map[string]float64{
	"": 1, "B": 1,
	"K": 1 << 10, "KB": 1 << 10, "KIB": 1 << 10,
	"M": 1 << 20, "MB": 1 << 20, "MIB": 1 << 20,
	"G": 1 << 30, "GB": 1 << 30, "GIB": 1 << 30,
}

func formatSize(bytes int64) string {
	for _, unit := range []string{"GB", "MB", "KB"} {
		if size := int64(sizeUnits[unit]); bytes%size == 0 {
			return fmt.Sprintf("%d%s", bytes/size, unit)
		}
	}
	return formatCount(bytes)
}

func parseSize(text string) (int64, error) {
	text = strings.ToUpper(text)
	digits := strings.TrimRight(text, "KMGIB")
	n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if n *= sizeUnits[text[len(digits):]]; err == nil && n >= 1 && n < math.MaxInt64 {
		return int64(n), nil
	}
	return 0, errors.New("want a size above zero, such as 4096, 64KB, 16MB or 1.5GB")
}

func (a *app) addLanguageFlag(cmd *cobra.Command, usage string) {
	value := flagValue[lessons.Language]{&a.language, lessons.ParseLanguage, func(l lessons.Language) string { return string(l) }}
	cmd.Flags().Var(value, "language", usage)
	completeFlag(cmd, "language", string(lessons.Go), string(lessons.JavaScript))
}

const languageUsage = "show the code in `go|js` (default: the one that you last chose)"

// A languageFlag is the language to do an exercise in, or "" if none was given.
type languageFlag struct{ lessons.Language }

// version returns an exercise in the language that was given.
func (f *languageFlag) version(e *lessons.Exercise) (*lessons.Exercise, error) {
	if version := e.In(f.Language); version != nil {
		return version, nil
	}
	return nil, fmt.Errorf("%s is in %s only", e.ID, e.Language().Name())
}

// nearestFlag suggests the flags that are closest to an unknown one.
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
