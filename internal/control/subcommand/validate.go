package subcommand

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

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
	Files    []spec.Reading   `json:"files,omitempty"`
	Inferred []spec.Inference `json:"inferred,omitempty"`
}

func (e *Env) validateCommand() *cobra.Command {
	var profiles []string
	var strict bool
	command := &cobra.Command{
		Use: "validate FILE", Short: "Check a lab file, a fabric dump, or a folder or archive of tool output without starting it",
		RunE: func(_ *cobra.Command, args []string) error {
			stop := e.showTimeSpent("reading and building the lab")
			result, err := e.validate(args[0], profiles)
			stop()
			if err != nil {
				return err
			}
			return Judge(e, result, func(v Validation) {
				ShowEvidence(e.Out, &spec.Twin{Files: v.Files, Inferred: v.Inferred}, len(v.Files)+len(v.Inferred))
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
	var described lab.Spec
	var isExercise bool
	if e.ExerciseLab != nil {
		described, isExercise, err = e.ExerciseLab(argument)
	}
	if !isExercise {
		described, err = labfile.Open(loaded.Catalog, argument)
	}
	if err != nil {
		return Validation{}, err
	}
	built, err := lab.New(described, lab.Options{Catalog: loaded.Catalog})
	if err != nil {
		return Validation{}, err
	}
	defer built.Clock.Close()
	result := Validation{
		Lab: described.Name, Chassis: len(described.Chassis), Models: map[string]int{}, Hosts: len(built.Hosts()),
		Cables: len(described.Cables), Faults: len(described.Faults), Warnings: append([]string{}, described.Warnings...),
	}
	if described.Twin != nil {
		result.Files, result.Inferred = described.Twin.Files, described.Twin.Inferred
	}
	for _, c := range built.AllChassis() {
		result.Models[c.Model().Model]++
	}
	result.Chips, err = described.CountChips(built.Catalog())
	return result, err
}

// ShowEvidence prints what each file gave to a twin and what was inferred, up to a number of lines of each.
func ShowEvidence(out io.Writer, twin *spec.Twin, most int) {
	if twin == nil {
		return
	}
	for _, file := range twin.Files[:min(most, len(twin.Files))] {
		fmt.Fprintln(out, text.Printable(fmt.Sprintf("%s: %s: %s", file.File, file.Kind, file.Gave)))
	}
	for _, inference := range twin.Inferred[:min(most, len(twin.Inferred))] {
		fmt.Fprintln(out, "inferred:", text.Printable(inference.String()))
	}
	if more := max(len(twin.Files)-most, 0) + max(len(twin.Inferred)-most, 0); more > 0 {
		fmt.Fprintf(out, "and %d more, which `isrsim validate` lists\n", more)
	}
}
