package subcommand

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/files/topofile"
)

func (e *Env) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of lab files",
		RunE: func(*cobra.Command, []string) error {
			_, err := e.Out.Write(labfile.Schema())
			return err
		},
	}
}

func (e *Env) saveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "save FILE", Short: "Write the lab as it stands as a lab file; up FILE brings it back",
		RunE: func(cmd *cobra.Command, args []string) error {
			// The switches' settings hold keys and password hashes.
			return fetch(cmd, e, api.Save, api.None{}, args[0], 0o600)
		},
	}
}

func (e *Env) exportCommand() *cobra.Command {
	var chosen string
	command := &cobra.Command{
		Use: "export [FILE]", Short: "Write the fabric as ibnetdiscover output, Graphviz, a CSV cabling table or a node-name-map",
		Example: "  isrsim export fabric.topo\n  isrsim export --format dot | dot -Tsvg > fabric.svg\n  isrsim export cables.csv",
		RunE: func(cmd *cobra.Command, args []string) error {
			path := cmp.Or(Optional(args, 0), "-")
			byEnding := map[string]topofile.Format{".dot": topofile.Dot, ".gv": topofile.Dot, ".csv": topofile.CSV}[strings.ToLower(filepath.Ext(path))]
			format := cmp.Or(topofile.Format(chosen), byEnding, topofile.Ibnetdiscover)
			if !slices.Contains(topofile.Formats, format) {
				return Usagef("--format %.40q: use %s", chosen, suggest.Or(topofile.Formats))
			}
			return fetch(cmd, e, api.Export, api.ExportRequest{Format: format}, path, 0o644)
		},
	}
	command.Flags().StringVar(&chosen, "format", "", "ibnetdiscover, dot, csv or node-name-map (default: by the file's ending, or else ibnetdiscover)")
	e.CompleteFlag(command, "format", Words("ibnetdiscover", "dot", "csv", "node-name-map"))
	return command
}

func (e *Env) showDocument(document api.Document) { fmt.Fprint(e.Out, document.Text) }

// fetch writes an operation's document to a file, or for "-" to standard output.
func fetch[In any](cmd *cobra.Command, e *Env, operation api.Operation[In, api.Document], in In, path string, mode os.FileMode) error {
	if path == "-" {
		return Report(cmd, e, operation, in, e.showDocument)
	}
	document, err := await(cmd, e, operation, in)
	if err != nil {
		return err
	}
	if err := e.writeFile(path, []byte(document.Text), mode); err != nil {
		return err
	}
	return e.Say("wrote " + path)
}

// writeFile leaves an earlier file as it was unless all of the new one has been written.
func (e *Env) writeFile(path string, data []byte, mode os.FileMode) error {
	if err := e.checkDestination(path); err != nil {
		return err
	}
	if err := wholefile.Write(path, data, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// checkDestination keeps a command from writing over the lab's past.
func (e *Env) checkDestination(path string) error {
	if path == "" {
		return Usagef("the command needs a file's name, or - for standard output")
	}
	dir, _ := e.Folder() // without one there is no recording
	recording, recordingErr := os.Stat(dir.Path(record.FileName))
	if existing, err := os.Stat(path); err == nil && recordingErr == nil && os.SameFile(existing, recording) {
		return fmt.Errorf("%s is the recording that the lab is writing; choose another name", path)
	}
	return nil
}
