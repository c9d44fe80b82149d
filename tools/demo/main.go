// Command demo serves a small shop, learns a task on it, and reruns the task with other values. Run it from the
// project's root, by `make demo`.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"text/tabwriter"
	"time"

	"github.com/rote/rote"
)

const (
	task      = "Go to @{{%s}}, search for @{{%s}}, and return its price and stock"
	workspace = "rote-demo"
	example   = "examples/price.py"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := demo(ctx, os.Stdout, rote.Options{AllowUnjailed: true, Progress: os.Stderr}, example)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(ctx context.Context, out io.Writer, options rote.Options, fallback string) error {
	server := httptest.NewServer(http.HandlerFunc(shop))
	defer server.Close()
	engine, err := rote.Open(ctx, options)
	if err != nil {
		return err
	}
	defer engine.Close()
	taskFor := func(name string) string { return fmt.Sprintf(task, server.URL+"/", name) }
	run := rote.RunOptions{Workspace: workspace, MaxSteps: 12}
	_ = engine.RemoveScript(ctx, workspace, taskFor("")) // An earlier demo's, if there was one.

	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nRUN\tVALUE\tTIME\tTOKENS\tCOST\tOUTPUT")
	fmt.Fprintf(out, "Task: %s\n\n", taskFor("Oak desk"))
	learned, err := engine.Run(ctx, taskFor("Oak desk"), run)
	if err == nil {
		row(table, "learn", "Oak desk", learned)
		if learned.Script == nil {
			err = errors.New(learned.NotSaved)
		}
	}
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(out, "No script could be learned: %v\nThe reruns use %s, which was learned earlier.\n", err, fallback)
		_, err = engine.AddScript(ctx, workspace, taskFor(""), fallback, true)
	}
	if err != nil {
		return err
	}
	for _, name := range []string{"Elm chair", "Walnut table", "Pine shelf"} {
		result, err := engine.Run(ctx, taskFor(name), run)
		if err != nil {
			return err
		}
		row(table, "rerun", name, result)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	script, err := engine.Script(ctx, workspace, taskFor(""))
	if err == nil {
		fmt.Fprintf(out, "\nTo read the script: bin/rote scripts show %s --workspace %s\n", script.Name, workspace)
	}
	return err
}

func row(table io.Writer, kind, value string, result rote.Result) {
	cost := "unknown"
	if result.LLMCostUSD != nil {
		cost = fmt.Sprintf("$%.4f", *result.LLMCostUSD)
	}
	fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", kind, value, time.Duration(result.DurationMS)*time.Millisecond,
		result.InputTokens+result.OutputTokens, cost, result.Output)
}
