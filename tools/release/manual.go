package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/app/launcher"
)

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "°", `\(de`, "\n.", "\n\\&.")

// roff makes text safe at the start of a line.
func roff(text string) string { return roffEscapes.Replace("\n" + text)[1:] }

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// addManuals adds a page for each command. Cobra's own generator would give
// the first page no list of commands, and name no flag's argument.
func (r release) addManuals(files tree) {
	root := launcher.NewRoot(launcher.Invocation{})
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		files.add(manualFolder+pageName(command)+".1", []byte(r.manual(command)))
		for _, child := range command.Commands() {
			if child.IsAvailableCommand() {
				visit(child)
			}
		}
	}
	visit(root)
}

func (r release) manual(command *cobra.Command) string {
	page := &strings.Builder{}
	fmt.Fprintf(page, ".TH %s 1 %s \"isrsim %s\" \"isrsim manual\"\n.nh\n.ad l\n", roff(strings.ToUpper(pageName(command))), r.date.Format(time.DateOnly), r.version)
	fmt.Fprintf(page, ".SH NAME\n%s \\- %s\n", roff(pageName(command)), roff(command.Short))
	synopsis := command.UseLine()
	if command.HasAvailableSubCommands() {
		synopsis = command.CommandPath() + " COMMAND [flags]"
	}
	fmt.Fprintf(page, ".SH SYNOPSIS\n\\fB%s\\fR%s\n.SH DESCRIPTION\n", roff(command.CommandPath()), roff(strings.TrimPrefix(synopsis, command.CommandPath())))
	if command.HasParent() {
		fmt.Fprintln(page, strings.ReplaceAll(roff(cmp.Or(command.Long, command.Short+".")), "\n\n", "\n.PP\n"))
	} else {
		page.Write(packaged("description.roff"))
	}
	writeCommands(page, command)
	page.WriteString(".SH OPTIONS\n")
	writeFlags(page, command.NonInheritedFlags())
	writeFlags(page, command.InheritedFlags())
	if command.Example != "" {
		fmt.Fprintf(page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(command.Example))
	}
	if command.HasParent() {
		fmt.Fprintf(page, ".SH SEE ALSO\n.BR %s (1)\n", roff(pageName(command.Parent())))
	} else {
		page.Write(packaged("reference.roff"))
	}
	return page.String()
}

func writeCommands(page *strings.Builder, command *cobra.Command) {
	if !command.HasAvailableSubCommands() {
		return
	}
	page.WriteString(".SH COMMANDS\n")
	for _, group := range append([]*cobra.Group{{}}, command.Groups()...) {
		if group.Title != "" {
			fmt.Fprintf(page, ".SS %s\n", roff(strings.TrimSuffix(group.Title, ":")))
		}
		for _, child := range command.Commands() {
			if child.GroupID == group.ID && child.IsAvailableCommand() {
				fmt.Fprintf(page, ".TP\n.BR %s (1)\n%s\n", roff(pageName(child)), roff(child.Short))
			}
		}
	}
}

func writeFlags(page *strings.Builder, flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		argument, usage := pflag.UnquoteUsage(flag)
		page.WriteString(".TP\n")
		if flag.Shorthand != "" {
			fmt.Fprintf(page, `\fB\-%s\fR, `, flag.Shorthand)
		}
		fmt.Fprintf(page, `\fB%s\fR`, roff("--"+flag.Name))
		switch {
		case argument == "":
		case flag.NoOptDefVal != "":
			fmt.Fprintf(page, `[=\fI%s\fR]`, roff(argument))
		default:
			fmt.Fprintf(page, ` \fI%s\fR`, roff(argument))
		}
		switch flag.DefValue {
		case "", "0", "0s", "false", "[]":
		default:
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(page, "\n%s\n", roff(usage))
	})
}
