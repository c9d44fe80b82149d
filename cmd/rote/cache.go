package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// entry is a cached action as it is printed.
type entry struct {
	ID          string          `json:"id"`
	Key         string          `json:"key"`
	Method      string          `json:"method"`
	Instruction string          `json:"instruction"`
	Route       string          `json:"route"`
	Taught      bool            `json:"taught"`
	Hits        int             `json:"hits"`
	TokensSaved int             `json:"tokensSaved"`
	LastMiss    string          `json:"lastMiss"`
	WrittenAt   time.Time       `json:"writtenAt"`
	ExpiresAt   *time.Time      `json:"expiresAt"`
	Remembers   json.RawMessage `json:"remembers,omitzero"`
}

func printed(stored []store.Entry, whole bool) json.RawMessage {
	entries := []entry{}
	for _, s := range stored {
		e := entry{
			ID: s.ID, Key: s.Key, Method: s.Method, Instruction: s.Instruction, Route: s.Route, Taught: s.Taught, Hits: s.Hits,
			TokensSaved: s.Hits * (s.InputTokens + s.OutputTokens), LastMiss: s.LastMiss, WrittenAt: time.UnixMilli(s.Written).UTC(),
		}
		if s.Expires != 0 {
			e.ExpiresAt = new(time.UnixMilli(s.Expires).UTC())
		}
		if whole && json.Valid([]byte(s.Body)) {
			e.Remembers = json.RawMessage(s.Body)
		}
		entries = append(entries, e)
	}
	return schema.Encode(entries)
}

// inert keeps a caller's text from being taken for a terminal's control codes.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

var errNoEntry = errors.New("no entry has that ID or key; `rote cache list` shows them")

func cacheCommand() *cobra.Command {
	var project string
	var asJSON bool
	var limit uint
	list := storeCommand("list", "List the entries, the last used first", "cache list", 0, 0, func(cmd *cobra.Command, s *store.Store, _ string) error {
		entries, err := s.Entries.List(cmd.Context(), project, "", int(limit))
		switch {
		case err != nil:
			return err
		case asJSON:
			fmt.Println(string(printed(entries, false)))
			return nil
		case len(entries) == 0:
			cmd.PrintErrf("the project %q has no entries; an act, observe or extract makes one\n", project)
			return nil
		case len(entries) == int(limit):
			defer cmd.PrintErrln("there may be more; see --limit")
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tMETHOD\tFROM\tHITS\tROUTE\tINSTRUCTION")
		for _, e := range entries {
			from := "model"
			if e.Taught {
				from = "taught"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", e.ID, e.Method, from, e.Hits, inert(e.Route), inert(words.Shorten(e.Instruction, 80)))
		}
		return table.Flush()
	})
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	list.Flags().UintVar(&limit, "limit", 200, "list at most so many")

	show := storeCommand("show ID|KEY", "Print what an entry remembers, or the entries of a key", "cache show k3vq7zx2ma", 1, 1,
		func(cmd *cobra.Command, s *store.Store, name string) error {
			entries, err := s.Entries.List(cmd.Context(), project, name, math.MaxInt32)
			if err == nil && (len(entries) == 0 || name == "") {
				err = errNoEntry
			}
			if err == nil {
				printOutput(printed(entries, true))
			}
			return err
		})

	remove := storeCommand("clear [ID|KEY]", "Delete an entry, the entries of a key, or all of the project's", "cache clear", 0, 1,
		func(cmd *cobra.Command, s *store.Store, name string) error {
			if name == "" && cmd.Flags().NArg() > 0 { // An unset shell variable must not mean all.
				return errNoEntry
			}
			count, err := s.Entries.Clear(cmd.Context(), project, name)
			if err == nil && count == 0 && name != "" {
				err = errNoEntry
			}
			if err == nil {
				cmd.PrintErrln("entries deleted:", count)
			}
			return err
		})
	cmd := group("cache", "List, show and clear cached actions", list, show, remove)
	cmd.PersistentFlags().StringVar(&project, "project", store.DefaultProject, "the `name` of the project")
	return cmd
}
