package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/sim/mock"
)

// addLimitFlags gives the limits to a command that runs users' code.
func (a *app) addLimitFlags(cmd *cobra.Command) {
	a.runner.Limits = lab.DefaultLimits
	cmd.Flags().SortFlags = false
	cmd.Flags().AddFlagSet(limitFlags(&a.runner.Limits))
}

func limitFlags(limits *lab.Limits) *pflag.FlagSet {
	flags := &pflag.FlagSet{}
	flags.Var(durationFlag(&limits.Time), "timeout", "stop after running for `DURATION`")
	flags.Var(flagValue[int64]{&limits.Events, parseCount, formatCount}, "max-events", "stop after `N` events")
	flags.Var(sizeFlag(&limits.Output), "max-output", "stop after printing `SIZE`")
	flags.Var(sizeFlag(&limits.Result), "max-result", "stop if a step's result is larger than `SIZE`")
	flags.Var(sizeFlag(&limits.Memory), "max-memory", "stop if memory use exceeds `SIZE`")
	return flags
}

// nonEmpty refuses an empty value, which is probably an unset shell variable. Ignoring it would hide the mistake.
func nonEmpty(value *string, refusal string) func(string) error {
	return func(text string) error {
		if *value = text; text == "" {
			return errors.New(refusal)
		}
		return nil
	}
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

// addValueFlags lets the user say where a workflow runs, and give it its input and its steps their results.
func (a *app) addValueFlags(cmd *cobra.Command) {
	cmd.Flags().Func("runtime", "run JavaScript in `NAME`: goja, or node, which is the default for Inngest functions", func(name string) error {
		if a.runner.Runtime = strings.ToLower(name); a.runner.Runtime != lab.Goja && a.runner.Runtime != lab.Node {
			return errors.New("want goja or node")
		}
		return nil
	})
	completeFlag(cmd, "runtime", lab.Goja, lab.Node)
	cmd.Flags().StringVar(&a.runner.Function, "function", "", "pick the Inngest function with this `ID`")
	cmd.Flags().Func("input", "give the workflow `JSON` as its input", func(value string) error {
		if a.runner.Input = json.RawMessage(value); !json.Valid(a.runner.Input) {
			return lab.ErrNotJSON
		}
		a.search.Inputs = append(a.search.Inputs, a.runner.Input)
		return nil
	})
	a.runner.Results = map[string]json.RawMessage{}
	cmd.Flags().Func("result", "use a value as a step's result, and don't call the step: `STEP=JSON`", func(value string) error {
		step, result, err := lab.ParseResult(value)
		a.runner.Results[step] = result
		return err
	})
}

// addMockFlags adds --mocks and, for a command that is not always mocked, --mock.
func (a *app) addMockFlags(cmd *cobra.Command, optional bool) {
	if optional {
		cmd.Flags().BoolFunc("mock", "answer the workflow's calls with mocks, as verify does, so that nothing is sent or written", valueless(func() error {
			a.runner.Mocked = true
			return nil
		}))
	}
	cmd.Flags().Func("mocks", "use the mock values in `FILE`, which verify --save-mocks writes", func(path string) (err error) {
		a.mocksFile, a.runner.Mocked = path, true
		a.runner.Mocks, err = mock.ReadFile(path)
		return err
	})
}

// valueless refuses a value such as the one in --cancel=false.
func valueless(set func() error) func(string) error {
	return func(value string) error {
		if value != "true" {
			return errors.New("it takes no value")
		}
		return set()
	}
}

// complete offers names from the course for a command's one argument.
func (a *app) complete(names func(*lessons.Course) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		c, err := a.course()
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		other := func(name string) bool { return !strings.HasPrefix(name, prefix) }
		return slices.DeleteFunc(names(c), other), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeOrFile is complete for an argument that may be a file instead.
func (a *app) completeOrFile(names func(*lessons.Course) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		found, _ := a.complete(names)(cmd, args, prefix)
		return found, cobra.ShellCompDirectiveDefault
	}
}

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
