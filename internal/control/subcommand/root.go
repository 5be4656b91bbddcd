package subcommand

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/lab"
)

// The groups of the help that Invocation.More may add to.
const (
	RunningGroup = "Running a lab:"
	FilesGroup   = "Files and the program:"
)

func NewRoot(invocation Invocation) *cobra.Command { return (&Env{Invocation: invocation}).root() }

// program returns the tree with cobra's own two commands, which refuse a wrong word as the others do.
func (e *Env) program() *cobra.Command {
	root := e.root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			holdOnly(command)
		}
	}
	return root
}

func (e *Env) root() *cobra.Command {
	e.ownDir = e.Dir
	e.flagValues = map[*pflag.Flag]cobra.CompletionFunc{}
	e.actionReaders = map[*cobra.Command]func([]string) (lab.Action, error){}
	root := &cobra.Command{
		Use:           "isrsim",
		Short:         "Emulate Voltaire ISR InfiniBand switches: packets, CLI and hardware in one model",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(e.In)
	root.SetOut(e.Out)
	root.SetErr(e.Err)
	root.PersistentFlags().StringVar(&e.Dir, "dir", e.Dir, "the lab's `folder` (default $"+labdir.Variable+", or one under the user's state folder)")
	root.PersistentFlags().BoolVar(&e.JSON, "json", false, "report in JSON")

	addGroup(root, RunningGroup,
		e.statusCommand(),
		e.waitCommand(),
		e.advanceCommand(),
		e.clockCommand(),
	)
	addGroup(root, "Hands on:", e.handsOnCommands()...)
	addGroup(root, "Going back:",
		e.historyCommand(),
		e.snapshotCommand(),
		e.rewindCommand(),
		e.undoCommand(),
	)
	addGroup(root, "Faults and traffic:",
		e.faultCommand(),
		e.trafficCommand(),
		e.reachCommand(),
	)
	addGroup(root, "Looking and logging in:",
		e.cliCommand(),
		e.showCommand(),
		e.portCommand(),
		e.ledsCommand(),
		e.sensorsCommand(),
		e.i2cCommand(),
		e.outletsCommand(),
		e.eventsCommand(),
		e.execCommand(),
		e.sysfsCommand(),
		e.captureCommand(),
	)
	addGroup(root, FilesGroup,
		e.saveCommand(),
		e.exportCommand(),
		e.validateCommand(),
		e.collectCommand(),
		e.schemaCommand(),
		e.presetsCommand(),
		e.imageCommand(),
		e.versionCommand(),
	)
	if e.More != nil {
		root.AddCommand(e.More(e)...)
	}
	for _, command := range root.Commands() {
		countArguments(command)
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// Parent returns a command that only holds others.
func Parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short}
	command.AddCommand(commands...)
	holdOnly(command)
	return command
}

// holdOnly makes it wrong usage to name none of a command's subcommands.
func holdOnly(command *cobra.Command) {
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.PrintErr(cmd.UsageString())
			return ExitStatus(ExitUsage)
		}
		return UsageError{unknownSubcommand(cmd, args[0])}
	}
}

func unknownSubcommand(parent *cobra.Command, word string) error {
	var names []string
	for _, command := range parent.Commands() {
		names = append(names, command.Name())
	}
	return suggest.Unknown(parent.Name()+" command", word, slices.Values(names))
}
