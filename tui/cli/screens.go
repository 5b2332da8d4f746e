package cli

import "github.com/spf13/cobra"

func (a *app) learn(cmd *cobra.Command, args []string) error {
	c, err := a.course()
	if err != nil {
		return err
	}
	if _, err := lessonNamed(cmd, c, args); err != nil {
		return err
	}
	return cmd.Help()
}
