package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rote/rote"
	"github.com/rote/rote/internal/schema"
)

func scriptsCommand() *cobra.Command {
	var workspace string
	var replace, asJSON, onlyPath bool
	sub := func(use, short, example string, count int, do func(*cobra.Command, *rote.Engine, []string) error) *cobra.Command {
		return engineCommand(use, short, "scripts "+example, count, count, do)
	}

	add := sub("add TASK FILE", "Install a script written by hand", `add "Get the price of @{{item}}" price.py`, 2,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			added, err := engine.AddScript(cmd.Context(), workspace, args[0], args[1], replace)
			if err == nil {
				fmt.Println(added.Name)
			}
			return err
		})
	add.Flags().BoolVar(&replace, "replace", false, "replace the script that the task has")

	list := sub("list", "List the scripts", "list", 0, func(cmd *cobra.Command, engine *rote.Engine, _ []string) error {
		scripts, err := engine.Scripts(cmd.Context(), workspace)
		switch {
		case err != nil:
			return err
		case asJSON:
			fmt.Println(string(schema.Encode(scripts)))
			return nil
		case len(scripts) == 0:
			cmd.PrintErrf("the workspace %q has no scripts; run a task that has @{{brackets}} to learn one\n", workspace)
			return nil
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tSTATE\tHITS\tTEMPLATE")
		for _, each := range scripts {
			fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", each.Name, each.State, each.Hits, cmp.Or(each.Template, "-"))
		}
		return table.Flush()
	})
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON")

	show := sub("show NAME|TASK", "Print a script", `show "Get the price of @{{}}"`, 1,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			found, err := engine.Script(cmd.Context(), workspace, args[0])
			content := []byte(found.Path + "\n")
			if err == nil && !onlyPath {
				content, err = os.ReadFile(found.Path)
			}
			if err == nil {
				_, err = os.Stdout.Write(content)
			}
			return err
		})
	show.Flags().BoolVar(&onlyPath, "path", false, "print where the file lies, to edit it")

	remove := sub("rm NAME|TASK", "Delete a script, so that its task is learned again", `rm "Get the price of @{{}}"`, 1,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			return engine.RemoveScript(cmd.Context(), workspace, args[0])
		})

	cmd := group("scripts", "Add, show, compare, roll back and delete scripts", append(historyCommands(&workspace), add, list, show, remove)...)
	cmd.PersistentFlags().StringVar(&workspace, "workspace", "default", "the `name` of the workspace")
	for _, each := range cmd.Commands() {
		if strings.Contains(each.Use, "NAME") {
			each.ValidArgsFunction = completeScripts(&workspace)
		}
	}
	return cmd
}

// completeScripts offers a shell the names of a workspace's scripts, with their templates.
func completeScripts(workspace *string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			_ = withEngine(cmd, rote.Options{Model: "none"}, func(engine *rote.Engine) error { // A shell has no place for an error.
				scripts, err := engine.Scripts(cmd.Context(), *workspace)
				for _, each := range scripts {
					names = append(names, cobra.CompletionWithDesc(each.Name, inert(each.Template)))
				}
				return err
			})
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
