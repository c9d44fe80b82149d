package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rote/rote"
)

func profilesCommand() *cobra.Command {
	login := engineCommand("login NAME URL", "Open a window to sign in by hand", "profiles login shop https://shop.example/login", 2, 2,
		func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
			cmd.PrintErrln("Sign in, with any second factor. Then close the window, or press Enter here.")
			entered := make(chan struct{})
			go func() {
				// With no terminal, only the window ends it.
				if _, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n'); err == nil {
					close(entered)
				}
			}()
			err := engine.Login(cmd.Context(), args[0], args[1], entered)
			if err == nil {
				cmd.PrintErrf("saved; use it with --profile %s\n", args[0])
			}
			return err
		})
	list := engineCommand("list", "List the profiles", "profiles list", 0, 0, func(cmd *cobra.Command, engine *rote.Engine, _ []string) error {
		names, err := engine.Profiles(cmd.Context())
		for _, name := range names {
			fmt.Println(name)
		}
		if len(names) == 0 && err == nil {
			cmd.PrintErrln("there are no profiles; `rote profiles login` or a run with --profile makes one")
		}
		return err
	})
	remove := engineCommand("rm NAME", "Delete a profile", "profiles rm shop", 1, 1, func(cmd *cobra.Command, engine *rote.Engine, args []string) error {
		return engine.RemoveProfile(cmd.Context(), args[0])
	})
	return group("profiles", "Sign in by hand, and list and delete saved logins", login, list, remove)
}
