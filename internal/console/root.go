package console

import (
	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/labdir"
)

// NewRoot returns the tree of commands, ready for one command line.
func NewRoot(invocation Invocation) *cobra.Command {
	e := &env{Invocation: invocation}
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
	root.PersistentFlags().BoolVar(&e.json, "json", false, "report in JSON")

	addGroup(root, "Running a lab:",
		e.upCommand(),
		e.downCommand(),
		e.statusCommand(),
		e.waitCommand(),
		e.advanceCommand(),
		e.clockCommand(),
		e.runCommand(),
		e.scenarioCommand(),
	)
	addGroup(root, "Hands on:",
		e.pullCommand(),
		e.insertCommand(),
		e.replaceCommand(),
		e.cleanCommand(),
		e.pressCommand(),
		e.unplugCommand(),
		e.plugCommand(),
		e.powerCommand(),
		e.ambientCommand(),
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
		e.withUpdate(e.i2cCommand()),
		e.eventsCommand(),
		e.execCommand(),
	)
	addGroup(root, "Files and the program:",
		e.saveCommand(),
		e.exportCommand(),
		e.validateCommand(),
		e.schemaCommand(),
		e.presetsCommand(),
		e.imageCommand(),
		e.doctorCommand(),
		e.versionCommand(),
	)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parent returns a command that only holds others, and refuses a word that is none of them.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		cmd.PrintErr(cmd.UsageString())
		return exitStatus(exitUsage)
	}}
	command.AddCommand(commands...)
	return command
}
