package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"reentry/lessons"
)

// A languageFlag is the language to do an exercise in, or "" if none was named.
type languageFlag struct{ lessons.Language }

func (f *languageFlag) String() string { return string(f.Language) }
func (f *languageFlag) Type() string   { return "go|js" }

func (f *languageFlag) Set(name string) (err error) {
	f.Language, err = lessons.ParseLanguage(name)
	return err
}

func (f *languageFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "language", "the language of the exercise (default: the one you have begun, else go if it is installed, else js)")
	names := []string{string(lessons.Go), string(lessons.JavaScript)}
	_ = cmd.RegisterFlagCompletionFunc("language", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
}

// version returns an exercise in the language that was named.
func (f *languageFlag) version(e *lessons.Exercise) (*lessons.Exercise, error) {
	if version := e.In(f.Language); version != nil {
		return version, nil
	}
	return nil, fmt.Errorf("%s is in %s only", e.ID, e.Language().Name())
}
