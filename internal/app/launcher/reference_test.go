package launcher

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referencePage = "../../../docs/reference/commands.md"

func TestTheReferenceListsEveryCommand(t *testing.T) {
	root := NewRoot(Invocation{})
	var page strings.Builder
	page.WriteString("# The commands\n\nThis page is made from the program's own help: `isrsim help COMMAND` says the same. " +
		"The switch's commands are in [cli.md](cli.md).\n\nEvery command takes these flags:\n")
	writeFlags(&page, root.PersistentFlags(), nil)
	page.WriteString("\nA command exits with 0 when it is done, with 1 when it is refused or fails, and with 2 on wrong usage.\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				writeCommand(&page, cmd)
			}
		}
	}
	if *update {
		if err := os.WriteFile(referencePage, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(referencePage); err != nil || string(written) != page.String() {
		t.Errorf("the page is out of date (%v); write it with: go test ./internal/app/launcher -run Reference -update", err)
	}
}

func writeCommand(page *strings.Builder, cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	for _, held := range cmd.Commands() {
		writeCommand(page, held)
	}
	if cmd.HasSubCommands() {
		return
	}
	fmt.Fprintf(page, "\n### `%s`\n\n", strings.TrimPrefix(cmd.Parent().CommandPath()+" "+cmd.Use, "isrsim "))
	// Indented lines are laid out by hand, and become a block of their own.
	wasIndented := false
	for line := range strings.Lines(cmp.Or(cmd.Long, cmd.Short+".") + "\n") {
		if isIndented := line[0] == ' '; isIndented != wasIndented {
			page.WriteString("\n")
			wasIndented = isIndented
		}
		if wasIndented {
			page.WriteString("  ")
		}
		page.WriteString(line)
	}
	if flags := cmd.LocalNonPersistentFlags(); flags.HasAvailableFlags() {
		writeFlags(page, flags, flagsOfUpIn(cmd))
	}
	// An example without arguments says no more than the heading.
	if example := strings.TrimPrefix(cmd.Example, "  "+cmd.CommandPath()+"\n"); example != "" {
		fmt.Fprintf(page, "\n  %s\n", strings.ReplaceAll(example, "\n", "\n  "))
	}
}

// flagsOfUpIn returns the flags of up if the command takes them all, as its help then says. Otherwise it returns nil.
func flagsOfUpIn(cmd *cobra.Command) *pflag.FlagSet {
	up, _, _ := cmd.Root().Find([]string{"up"})
	takesAll := cmd != up
	up.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) { takesAll = takesAll && cmd.Flag(flag.Name) != nil })
	if !takesAll {
		return nil
	}
	return up.LocalNonPersistentFlags()
}

// shortMeaning is the length up to which a flag is explained again, rather than looked up.
const shortMeaning = 45

// writeFlags lists the flags, but for those that the page explains elsewhere.
func writeFlags(page *strings.Builder, flags, explained *pflag.FlagSet) {
	page.WriteString("\n")
	var repeated []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || explained != nil && explained.Lookup(flag.Name) != nil {
			return
		}
		value, meaning := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			meaning += " (default " + flag.DefValue + ")"
		}
		name := "`" + strings.TrimSpace("--"+flag.Name+" "+strings.ToUpper(value)) + "`"
		if line := "- " + name + ": " + meaning + "\n"; len(meaning) > shortMeaning && strings.Contains(page.String(), line) {
			repeated = append(repeated, name)
		} else {
			page.WriteString(line)
		}
	})
	if repeated != nil {
		fmt.Fprintf(page, "- As above: %s\n", strings.Join(repeated, ", "))
	}
}
