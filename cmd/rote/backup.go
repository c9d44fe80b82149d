package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rote/rote/internal/store"
)

func backupCommand() *cobra.Command {
	return storeCommand("backup FOLDER", "Copy all data into a new folder, also while servers run", "backup /backups/monday", 1, 1,
		func(cmd *cobra.Command, s *store.Store, folder string) error {
			return reportCopy(s.BackUp(cmd.Context(), folder))
		})
}

func restoreCommand() *cobra.Command {
	return storeCommand("restore FOLDER", "Copy a backup or a data folder into a new data folder or cluster", "restore /backups/monday", 1, 1,
		func(cmd *cobra.Command, s *store.Store, folder string) error {
			return reportCopy(s.Restore(cmd.Context(), folder))
		})
}

func reportCopy(copied store.Copied, err error) error {
	if err != nil {
		return err
	}
	line := "copied"
	for _, kind := range []string{"workspaces", "versions", "entries", "runs", "sessions", "keys", "files"} {
		line += fmt.Sprintf(" %s=%d", kind, copied[kind])
	}
	fmt.Println(line)
	return nil
}
