package subcommand

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

// Validation is what `validate` reports.
type Validation struct {
	Lab     string `json:"lab"`
	Chassis int    `json:"chassis"`
	// Models counts the chassis by model.
	Models   map[string]int `json:"models"`
	Chips    int            `json:"switch_chips"`
	Hosts    int            `json:"hosts"`
	Cables   int            `json:"cables"`
	Faults   int            `json:"faults"`
	Warnings []string       `json:"warnings"`
	// Files and Inferred are there for a lab that is built from tool output.
	Files    []labspec.Reading   `json:"files,omitempty"`
	Inferred []labspec.Inference `json:"inferred,omitempty"`
}

func (e *Env) validateCommand() *cobra.Command {
	var profiles []string
	var strict bool
	command := &cobra.Command{
		Use: "validate FILE", Short: "Check a lab file, a fabric dump, or a folder or archive of tool output without starting it",
		RunE: func(_ *cobra.Command, args []string) error {
			began := time.Now()
			stop := e.showWhileWorking(func() string { return fmt.Sprintf("reading and building the lab, %.0f s", time.Since(began).Seconds()) })
			result, err := e.validate(args[0], profiles)
			stop()
			if err != nil {
				return err
			}
			return Judge(e, result, func(v Validation) {
				ShowEvidence(e.Out, &labspec.Twin{Files: v.Files, Inferred: v.Inferred}, len(v.Files)+len(v.Inferred))
				for _, warning := range v.Warnings {
					fmt.Fprintln(e.Err, "warning:", text.Printable(warning))
				}
				fmt.Fprintf(e.Out, "valid: %d chassis, %s, %s, %s, %s\n", v.Chassis,
					text.Count(v.Chips, "switch chip"), text.Count(v.Hosts, "host"), text.Count(v.Cables, "cable"), text.Count(v.Faults, "fault"))
			}, !strict || len(result.Warnings) == 0)
		},
	}
	command.Flags().StringArrayVar(&profiles, "profile", nil, "add the models of a profile `file`")
	command.Flags().BoolVar(&strict, "strict", false, "fail on a warning too")
	return command
}

// validate builds the lab, so that it refuses all that up would.
func (e *Env) validate(argument string, profiles []string) (Validation, error) {
	loaded, err := labfile.LoadProfiles(nil, profiles)
	if err != nil {
		return Validation{}, err
	}
	var spec lab.Spec
	var isExercise bool
	if e.ExerciseLab != nil {
		spec, isExercise, err = e.ExerciseLab(argument)
	}
	if !isExercise {
		spec, err = labfile.Open(loaded.Catalog, argument)
	}
	if err != nil {
		return Validation{}, err
	}
	built, err := lab.New(spec, lab.Options{Catalog: loaded.Catalog})
	if err != nil {
		return Validation{}, err
	}
	defer built.Clock.Close()
	result := Validation{
		Lab: spec.Name, Chassis: len(spec.Chassis), Models: map[string]int{}, Hosts: len(built.Hosts()),
		Cables: len(spec.Cables), Faults: len(spec.Faults), Warnings: append([]string{}, spec.Warnings...),
	}
	if spec.Twin != nil {
		result.Files, result.Inferred = spec.Twin.Files, spec.Twin.Inferred
	}
	for _, c := range built.AllChassis() {
		result.Models[c.Model().Model]++
	}
	result.Chips, err = spec.CountChips(built.Catalog())
	return result, err
}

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
			document, err := Call(cmd, e, api.Save, api.None{})
			if err != nil {
				return err
			}
			// The switches' settings hold keys and password hashes.
			return e.deliver(document, args[0], 0o600)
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
			document, err := Call(cmd, e, api.Export, api.ExportRequest{Format: format})
			if err != nil {
				return err
			}
			return e.deliver(document, path, 0o644)
		},
	}
	command.Flags().StringVar(&chosen, "format", "", "ibnetdiscover, dot, csv or node-name-map (default: by the file's ending, or else ibnetdiscover)")
	e.CompleteFlag(command, "format", Words("ibnetdiscover", "dot", "csv", "node-name-map"))
	return command
}

// deliver writes a document to a file, or for "-" to standard output.
func (e *Env) deliver(document api.Document, path string, mode os.FileMode) error {
	if path == "-" {
		return Present(e, document, func(document api.Document) { fmt.Fprint(e.Out, document.Text) })
	}
	if err := writeFile(path, []byte(document.Text), mode); err != nil {
		return err
	}
	return e.Say("wrote " + path)
}

// writeFile leaves an earlier file as it was unless all of the new one has been written.
func writeFile(path string, data []byte, mode os.FileMode) error {
	if err := wholefile.Write(path, data, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
