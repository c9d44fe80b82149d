package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/relay"
)

func learnCommand() *cobra.Command {
	cmd := group("learn", "Run a task with yourself, or your coding agent, as the model",
		learnStartCommand(), learnAnswerCommand(), learnShowCommand(), learnStopCommand(), learnListCommand())
	cmd.Long = "Run a task as `rote run` does, but with the caller as the model, so that no API key is needed. Each command prints\n" +
		"the run's next question, or its result. The run waits in the background, and ends by itself if a question has no\n" +
		"answer for ROTE_LEARN_IDLE, which is 15m by default."
	cmd.AddCommand(&cobra.Command{
		Use: "serve", Short: "Be the background process of a run", Example: "  rote learn serve", Hidden: true, Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return relay.Serve(cmd.Context()) },
	})
	return cmd
}

func relayClient(cmd *cobra.Command) (relay.Client, error) {
	data, err := engine.DataFolder(engine.Options{})
	if err == nil {
		data, err = filepath.Abs(data) // A question names its images by their paths.
	}
	return relay.Client{Data: data, Progress: cmd.ErrOrStderr()}, err
}

func learnStartCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:     "start TASK",
		Short:   "Start a task, and print its first question",
		Long:    "Start a task, and print its first question. If the task has a script that still works, there is none, and this\nprints the result.",
		Example: `  rote learn start "Go to https://shop.example and return the price of @{{oak desk}}"`,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			reply, err := startLearning(cmd, &flags, args[0])
			if err != nil {
				reply = relay.Failed(err)
			}
			return printReply(cmd, reply, flags.json)
		},
	}
	flags.addForRun(cmd)
	return cmd
}

func startLearning(cmd *cobra.Command, flags *runFlags, text string) (relay.Reply, error) {
	client, clientErr := relayClient(cmd)
	program, programErr := os.Executable()
	if err := errors.Join(flags.load(), clientErr, programErr); err != nil {
		return relay.Reply{}, err
	}
	background := exec.Command(program, "learn", "serve")
	return client.Start(cmd.Context(), background, relay.Task{Text: text, Options: flags.RunOptions, Headed: flags.headed})
}

// onRun completes a command that talks to the run which its first argument names.
func onRun(cmd *cobra.Command, call func(client relay.Client, args []string) (relay.Reply, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print {id, question} or {id, result} as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := relayClient(cmd)
		var reply relay.Reply
		if err == nil {
			reply, err = call(client, args)
		}
		if err != nil {
			reply = relay.Reply{ID: args[0], Error: err.Error()}
		}
		return printReply(cmd, reply, *asJSON)
	}
	return cmd
}

func learnAnswerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "answer ID JSON",
		Short:   "Answer a run's question, and print the next",
		Long:    "Answer a run's question, and print the next one or the result. With - in place of the JSON, it is read from\nstandard input. An answer that does not fit is an error, and can be given again.",
		Example: `  rote learn answer 3f2a9c1b '{"do": "goto", "url": "https://shop.example"}'`,
		Args:    arguments(2, 2),
	}
	return onRun(cmd, func(client relay.Client, args []string) (relay.Reply, error) {
		answer, err := readAnswer(cmd, args[1])
		if err != nil {
			return relay.Reply{}, err
		}
		return client.Answer(cmd.Context(), args[0], answer)
	})
}

func readAnswer(cmd *cobra.Command, argument string) ([]byte, error) {
	if argument != "-" {
		return []byte(argument), nil
	}
	answer, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), relay.MaxAnswer+1))
	if len(answer) > relay.MaxAnswer {
		return nil, fmt.Errorf("the answer is larger than the limit of %d MiB", relay.MaxAnswer>>20)
	}
	return answer, err
}

func learnShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Print a run's question in full, with its instructions and schema",
		Example: "  rote learn show 3f2a9c1b",
		Args:    arguments(1, 1),
	}
	return onRun(cmd, func(client relay.Client, args []string) (relay.Reply, error) {
		return client.Show(cmd.Context(), args[0])
	})
}

func learnStopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stop ID",
		Short:   "End a run, and print its result",
		Example: "  rote learn stop 3f2a9c1b",
		Args:    arguments(1, 1),
	}
	onRun(cmd, func(client relay.Client, args []string) (relay.Reply, error) {
		reply, err := client.Stop(cmd.Context(), args[0])
		if reply.Result != nil {
			reply.Result.Screenshot = "" // There is no failure to look into.
		}
		return reply, err
	})
	stop := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := stop(cmd, args)
		if _, ok := errors.AsType[runFailure](err); ok { // That is what was asked for.
			cmd.PrintErrln(err)
			return nil
		}
		return err
	}
	return cmd
}

func learnListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the runs that are under way",
		Example: "  rote learn list",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := relayClient(cmd)
			if err != nil {
				return err
			}
			runs, err := client.List(cmd.Context())
			switch {
			case err != nil:
				return err
			case asJSON:
				fmt.Println(string(schema.Encode(runs)))
				return nil
			case len(runs) == 0:
				cmd.PrintErrln("no run is under way")
			}
			for _, run := range runs {
				fmt.Printf("%s  %s\n", run.ID, run.Task)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// runFailure is the error of a run that has ended.
type runFailure string

func (f runFailure) Error() string { return string(f) }

// printReply prints where a run stands. It returns an error if the run has failed, or an answer was not used.
func printReply(cmd *cobra.Command, reply relay.Reply, asJSON bool) error {
	var err error
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	if result := reply.Result; result != nil && result.Error != nil {
		err = errors.Join(err, runFailure(*result.Error))
	}
	switch {
	case asJSON:
		fmt.Println(string(schema.Encode(reply)))
	case reply.Result != nil:
		printResult(cmd, *reply.Result, false)
	case reply.Question != nil && reply.Error != "":
		return fmt.Errorf("%w\nThe run is still waiting; `rote learn show %s` prints its question.", err, reply.ID) //nolint:staticcheck // It is for people.
	case reply.Question != nil:
		printQuestion(reply.ID, *reply.Question)
	}
	return err
}

func printQuestion(id string, question relay.Question) {
	fmt.Printf("Run %s has a question of the kind %q.\n\n", id, question.Kind)
	if question.Instructions != "" {
		fmt.Printf("Instructions, which hold for later questions of this kind too:\n%s\n\n", question.Instructions)
	}
	fmt.Printf("%s\n\nThe answer's schema: %s\nAnswer with: rote learn answer %s JSON\n", question.Text, question.Schema, id)
}
