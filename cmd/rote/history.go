package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/rote/rote"
	"github.com/rote/rote/internal/words"
)

// historyCommands returns those of `rote scripts` that deal with a script's versions.
func historyCommands(workspace *string) []*cobra.Command {
	history := engineCommand("history NAME|TASK", "List a script's versions, with the reason for each", "scripts history a7f3b2c19d4e8f01", 1, 1,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			versions, err := engine.ScriptVersions(cmd.Context(), *workspace, args[0])
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "VERSION\tMADE\tREASON")
			for _, each := range versions {
				fmt.Fprintf(table, "%d\t%s\t%s\n", each.Number, each.Created.Format(time.DateTime), words.Clean(strings.ReplaceAll(each.Reason, "\n", "; ")))
			}
			return table.Flush()
		})

	compare := engineCommand("diff NAME|TASK [FROM [TO]]", "Show what changed between two versions; by default the last two", "scripts diff a7f3b2c19d4e8f01 1", 1, 3,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			versions, err := engine.ScriptVersions(cmd.Context(), *workspace, args[0])
			if err != nil {
				return err
			}
			ends := []int{max(len(versions)-2, 0), len(versions) - 1}
			for i, given := range args[1:] {
				ends[i] = slices.IndexFunc(versions, func(v rote.ScriptVersion) bool { return strconv.Itoa(v.Number) == given })
				if ends[i] < 0 {
					return fmt.Errorf("the script has no version %q; it has %d to %d", given, versions[0].Number, versions[len(versions)-1].Number)
				}
			}
			from, to := versions[ends[0]], versions[ends[1]]
			if len(versions) == 1 {
				cmd.PrintErrln("the script has only one version")
			}
			for _, each := range versions[min(ends[0], ends[1])+1 : max(ends[0], ends[1])+1] {
				fmt.Printf("version %d: %s\n", each.Number, each.Reason)
			}
			_, err = os.Stdout.Write(diff.Diff(fmt.Sprint("version ", from.Number), []byte(from.Source), fmt.Sprint("version ", to.Number), []byte(to.Source)))
			return err
		})

	rollback := engineCommand("rollback NAME|TASK [VERSION]", "Bring back a version; by default the one before the present one", "scripts rollback a7f3b2c19d4e8f01", 1, 2,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) (err error) {
			number := 0
			if len(args) > 1 {
				if number, err = strconv.Atoi(args[1]); err != nil || number < 1 {
					return fmt.Errorf("%q is not a version's number; `rote scripts history` lists them", args[1])
				}
			}
			version, err := engine.RollBackScript(cmd.Context(), *workspace, args[0], number)
			if err == nil {
				cmd.PrintErrf("rolled back to version %d\n", version.Number)
			}
			return err
		})

	resume := engineCommand("resume NAME|TASK", "End the pause that follows failed heals", "scripts resume a7f3b2c19d4e8f01", 1, 1,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			return engine.ResumeHealing(cmd.Context(), *workspace, args[0])
		})
	return []*cobra.Command{history, compare, rollback, resume}
}
