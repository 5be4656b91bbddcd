package launcher

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A new flag of up has to be thought about: does a saved lab keep it?
func TestTheManualSaysOfEveryFlagWhetherSaveKeepsIt(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/lab-files.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Saving")
	command := &cobra.Command{}
	new(upFlags).register(command)
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(section, "`--"+flag.Name+"`") {
			t.Errorf("--%s is not listed", flag.Name)
		}
	})
}
