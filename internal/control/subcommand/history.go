package subcommand

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
)

func (e *Env) historyCommand() *cobra.Command {
	var save, script string
	var reach, dismiss bool
	command := &cobra.Command{
		Use: "history", Short: "List what has been done to the lab, or save it",
		Long: "List the inputs: actions, changes through a switch's CLI, uploads, the rig, and how many MADs each host's programs sent. " +
			"--save writes a recording, from which `up FILE` arrives at the same state on any machine.",
		Example: "  isrsim history\n  isrsim history --save incident.isrsim\n  isrsim history --script incident.yaml",
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := cmd.Flags().Changed
			switch {
			case several(given("save"), given("script"), reach, dismiss):
				return Usagef("give only one of --save, --script, --reach and --dismiss")
			case reach:
				return Report(cmd, e, api.HistoryReach, api.None{}, e.showKeptPast)
			case dismiss:
				return act(cmd, e, api.Dismiss, api.None{})
			case given("save"):
				return e.saveRecording(cmd.Context(), save)
			case given("script"):
				return fetch(cmd, e, api.HistoryScript, api.None{}, script, 0o600) // it may hold keys and password hashes
			}
			return Report(cmd, e, api.History, api.None{}, func(inputs []api.Input) {
				e.showHistory(inputs)
				if kept, err := Call(cmd, e, api.HistoryReach, api.None{}); err == nil {
					e.showKeptPast(kept)
				}
			})
		},
	}
	command.Flags().StringVar(&save, "save", "", "write one portable recording to this `file`")
	command.Flags().StringVar(&script, "script", "", "write a script for run to this `file`")
	command.Flags().BoolVar(&reach, "reach", false, "only say how far back the lab can go, and how finely")
	command.Flags().BoolVar(&dismiss, "dismiss", false, "accept the loss of the inputs that a replay has refused, so that no start names them again")
	return command
}

func (e *Env) showKeptPast(reach api.KeptPast) {
	if reach.Thinned {
		fmt.Fprintf(e.Out, "Every moment after %s is kept. Up to then there are the start, the snapshots and %s, at most %v apart.\n",
			reach.WholeFrom.Format(time.DateTime), text.Count(reach.Earlier, "checkpoint"), time.Duration(reach.Widest).Round(time.Second))
	} else {
		fmt.Fprintln(e.Out, "Every moment since the start is kept.")
	}
	if reach.NoCheckpoint != "" {
		fmt.Fprintf(e.Out, "There is no checkpoint after %s, so going back is slower: %s.\n", reach.Checkpoint.Format(time.DateTime), text.Printable(reach.NoCheckpoint))
	}
	if reach.Unsaved != "" {
		fmt.Fprintf(e.Out, "The newest part is only in memory (%s). Make room, or use `history --save`, before the lab stops.\n", reach.Unsaved)
	}
}

func (e *Env) showHistory(inputs []api.Input) {
	if len(inputs) == 0 {
		fmt.Fprintln(e.Out, "nothing has been done yet")
		return
	}
	rows := e.Table("SEQ", "TIME", "SOURCE", "INPUT")
	for _, in := range inputs {
		if in.Refused != "" {
			in.Text += " (refused when replayed: " + in.Refused + ")"
		}
		rows.Row(strconv.Itoa(in.Sequence), in.Time.Format(time.Stamp), string(in.Source), in.Text)
	}
	rows.Flush()
}

func (e *Env) saveRecording(ctx context.Context, path string) error {
	client, err := e.client()
	if err != nil {
		return err
	}
	stop := e.showTimeSpent(waitingForTheLab)
	answer, err := client.Open(ctx, http.MethodGet, api.RecordingPath, nil)
	stop()
	if err != nil {
		return err
	}
	defer answer.Close()
	content, err := io.ReadAll(answer)
	if err != nil {
		return fmt.Errorf("the lab did not send the whole recording: %w", err)
	}
	if path == "-" {
		_, err := e.Out.Write(content)
		return err
	}
	if err := e.writeFile(path, content, 0o600); err != nil {
		return err
	}
	return e.Say(fmt.Sprintf("wrote %s, %s; `isrsim up %[1]s` plays it", path, text.Count(len(content), "byte")))
}

func (e *Env) snapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use: "snapshot NAME", Short: "Name the present, to rewind to later",
		Example:           "  isrsim snapshot before-swap",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Snapshot, api.SnapshotRequest{Name: args[0]})
		},
	}
}

func (e *Env) rewindCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rewind NAME|DURATION", Short: "Go back to a snapshot, or by a time",
		Long: "Go back to a snapshot, or by a span of virtual time. The lab keeps its addresses and what is attached to it, logins end, " +
			"host programs carry on as after a power cycle, and flash is as it was then.",
		Example:           "  isrsim rewind before-swap\n  isrsim rewind 5m",
		ValidArgsFunction: Arguments(e.snapshotNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			return goBack(cmd, e, api.Rewind, api.RewindRequest{To: args[0]})
		},
	}
}

func (e *Env) snapshotNames(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	inputs, _ := Call(cmd, e, api.History, api.None{}) // with no lab there is nothing to offer
	for _, in := range inputs {
		if name, is := strings.CutPrefix(in.Text, "snapshot "); is && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return Words(names...)(cmd, args, prefix)
}

func (e *Env) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "undo", Short: "Go back to just before the last action",
		Long: "Rewind to just before the last action, as if it had never been taken. All that came after it goes too.",
		RunE: func(cmd *cobra.Command, _ []string) error { return goBack(cmd, e, api.Undo, api.None{}) },
	}
}

// goBack shows the progress of a replay that takes longer than a second.
func goBack[In any](cmd *cobra.Command, e *Env, operation api.Operation[In, api.Done], in In) error {
	stop := RepeatEvery(time.Second, func() {
		if replay, _ := Call(cmd, e, api.Replay, api.None{}); replay.Progress != "" {
			fmt.Fprintln(e.Err, replay.Progress)
		}
	})
	done, err := Call(cmd, e, operation, in)
	stop()
	if err != nil {
		return err
	}
	return e.Say(done.Message)
}
