package subcommand

import (
	"fmt"
	"io"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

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
