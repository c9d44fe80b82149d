package main

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rote/rote/internal/store"
)

func keysCommand() *cobra.Command {
	var project string
	add := storeCommand("add", "Make a key, and print it once", "keys add --project shop", 0, 0, func(cmd *cobra.Command, s *store.Store, _ string) error {
		key, err := s.Keys.Add(cmd.Context(), project)
		if err == nil {
			fmt.Println(key)
		}
		return err
	})
	add.Flags().StringVar(&project, "project", store.DefaultProject, "the `name` of the project, which is new if it has had no key")

	list := storeCommand("list", "List the keys' IDs and projects", "keys list", 0, 0, func(cmd *cobra.Command, s *store.Store, _ string) error {
		keys, err := s.Keys.List(cmd.Context())
		if err != nil {
			return err
		} else if len(keys) == 0 {
			cmd.PrintErrln("there are no stored keys; `rote keys add` makes one")
			return nil
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tPROJECT\tMADE")
		for _, key := range keys {
			fmt.Fprintf(table, "%s\t%s\t%s\n", key.ID, key.Project, time.UnixMilli(key.Created).Format(time.DateTime))
		}
		return table.Flush()
	})

	remove := storeCommand("rm ID", "Remove a key, at once also for a running server", "keys rm 3f2a9c1b7d4e", 1, 1,
		func(cmd *cobra.Command, s *store.Store, id string) error {
			err := s.Keys.Remove(cmd.Context(), id)
			if errors.Is(err, store.ErrNoKey) {
				err = errors.New("no key has that ID; `rote keys list` shows them")
			}
			return err
		})
	return group("keys", "Make, list and remove the server's API keys", add, list, remove)
}

// storeCommand returns a command on the data folder that takes one argument at most.
func storeCommand(use, short, example string, least, most int, do func(cmd *cobra.Command, s *store.Store, argument string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  rote " + example, Args: arguments(least, most),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStore(cmd, func(s *store.Store) error { return do(cmd, s, append(args, "")[0]) })
		},
	}
}
