// Command eval learns each task with the configured model, reruns it with other values and no model, and checks both
// results. Run it from the project's root, by `make eval`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote"
	"github.com/rote/rote/internal/llm/provider"
	"github.com/rote/rote/internal/schema"
)

func main() {
	only := flag.String("only", "", "run the tasks whose name matches this regular expression")
	verbose := flag.Bool("v", false, "show each step")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := evaluate(ctx, *only, map[bool]io.Writer{true: os.Stderr}[*verbose])
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func evaluate(ctx context.Context, only string, progress io.Writer) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	model, err := provider.Open(provider.Config{Name: os.Getenv("ROTE_MODEL"), Getenv: os.Getenv})
	if err != nil || model == nil {
		return errors.Join(err, errors.New("the evaluation needs a real model"))
	}
	served, err := serveSites("node_modules")
	if err != nil {
		return err
	}
	defer served.close()
	// The user's data folder holds the local model. A workspace of the evaluation's own keeps their scripts apart.
	b, err := openBench(ctx, served, rote.Options{AllowUnjailed: true, Progress: progress})
	if err != nil {
		return err
	}
	defer b.close()

	fmt.Printf("Model: %s\n\n| Task | Passed | Learning (s) | Tokens | Rerun (ms) | Why not |\n|---|---|---|---|---|---|\n", model.Name)
	passed, count := 0, 0
	for _, each := range tasks {
		if !chosen.MatchString(each.name) || ctx.Err() != nil {
			continue
		}
		learned, rerun, err := b.try(ctx, each)
		verdict, took, why := "no", "", ""
		if count++; err == nil {
			passed, verdict, took = passed+1, "yes", fmt.Sprint(rerun.DurationMS)
		} else {
			why = strings.NewReplacer("\n", " ", "|", "/").Replace(err.Error())
		}
		fmt.Printf("| %s | %s | %.0f | %d | %s | %s |\n", each.name, verdict, (time.Duration(learned.DurationMS) * time.Millisecond).Seconds(),
			learned.InputTokens+learned.OutputTokens, took, why)
	}
	fmt.Printf("\n%d of %d tasks were learned and rerun rightly\n", passed, count)
	return ctx.Err()
}

const workspace = "rote-eval"

// bench is two engines on one data folder: one with the model, and one that cannot ask any.
type bench struct {
	sites           *sites
	learner, runner *rote.Engine
}

func openBench(ctx context.Context, served *sites, options rote.Options) (*bench, error) {
	learner, err := rote.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	options.Model = "none"
	runner, err := rote.Open(ctx, options)
	if err != nil {
		return nil, errors.Join(err, learner.Close())
	}
	return &bench{served, learner, runner}, nil
}

func (b *bench) close() {
	_, _ = b.learner.Close(), b.runner.Close()
}

// try learns a task and reruns it. The error says which of the two went wrong, and how.
func (b *bench) try(ctx context.Context, t task) (learned, rerun rote.Result, err error) {
	if learned, err = b.run(ctx, b.learner, t, t.learn); learned.Script != nil {
		defer func() {
			err = errors.Join(err, b.runner.RemoveScript(context.WithoutCancel(ctx), workspace, *learned.Script))
		}()
	}
	switch {
	case err != nil:
		return learned, rerun, fmt.Errorf("learning: %w", err)
	case learned.Script == nil:
		return learned, rerun, fmt.Errorf("not saved: %s", learned.NotSaved)
	}
	if rerun, err = b.run(ctx, b.runner, t, t.rerun); err != nil {
		err = fmt.Errorf("rerun: %w", err)
	}
	return learned, rerun, err
}

func (b *bench) run(ctx context.Context, engine *rote.Engine, t task, with trial) (rote.Result, error) {
	text, options := t.text, rote.RunOptions{Workspace: workspace, MaxSteps: 15}
	for _, value := range with.values {
		text = strings.Replace(text, "@{{%s}}", "@{{"+value+"}}", 1)
	}
	if strings.Contains(text, "secret") {
		options.Secrets = map[string]string{"password": password}
	}
	result, err := engine.Run(ctx, b.sites.addresses.Replace(text), options)
	if err != nil {
		return result, err
	}
	output, err := schema.Decode(result.Output)
	var values []string
	schema.Leaves(output, func(_ []any, leaf any) { values = append(values, schema.Text(leaf)) })
	for _, wanted := range with.want {
		wanted, part := strings.CutPrefix(b.sites.addresses.Replace(wanted), "~")
		if !slices.ContainsFunc(values, func(value string) bool { return value == wanted || part && strings.Contains(value, wanted) }) {
			return result, fmt.Errorf("%q is missing from %.200s", wanted, result.Output)
		}
	}
	for _, rejected := range with.reject {
		if slices.Contains(values, rejected) {
			return result, fmt.Errorf("%q does not belong in %.200s", rejected, result.Output)
		}
	}
	return result, err
}
