package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/text"
)

// A file copied from a terminal has the command that showed it above, and the next prompt below.
var (
	promptAbove = regexp.MustCompile(`\A(\s*)` + text.Prompt + `[^\n]*`)
	promptBelow = regexp.MustCompile(`\A` + text.Prompt + `\z`)
	// outerFences are the lines that open and close a block of Markdown that is the whole file.
	outerFences = regexp.MustCompile("\\A\\s*```\\w*|(?m:^)```\\s*\\z")
)

// Unpaste returns a decoded file without what copying has added around its values. Lines keep their numbers.
//
// A no-break space or a line of backticks may be part of a value. They stay if the document has the same
// structure with them as without, or is YAML only with them. Otherwise copying has put them there, and all of them go.
func Unpaste(source string) string {
	// YAML allows no escape character, so colours are never part of a value.
	source = text.WithoutColours(source)
	plain := withoutPrompts(text.Unpaste(source))
	if withoutPrompts(source) == plain {
		return plain
	}
	wanted, sound := documents(plain)
	for _, candidate := range []string{outerFences.ReplaceAllStringFunc(source, onlyLineEnds), text.WithoutFences(source)} {
		candidate = withoutPrompts(candidate)
		if found, parses := documents(candidate); parses && (!sound || slices.EqualFunc(found, wanted, sameStructure)) {
			return candidate
		}
	}
	return plain
}

func onlyLineEnds(s string) string { return strings.Repeat("\n", strings.Count(s, "\n")) }

func withoutPrompts(source string) string {
	trimmed := strings.TrimRight(source, " \t\r\n")
	if last := strings.LastIndexByte(trimmed, '\n') + 1; promptBelow.MatchString(trimmed[last:]) {
		source = source[:last]
	}
	if found := promptAbove.FindStringSubmatchIndex(source); found != nil {
		source = source[:found[3]] + source[found[1]:]
	}
	return source
}

func documents(source string) (all []*yaml.Node, sound bool) {
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return all, errors.Is(err, io.EOF)
		}
		all = append(all, &document)
	}
}

// sameStructure compares a node as written with the same node after text.Unpaste.
func sameStructure(written, plain *yaml.Node) bool {
	// A value without quotes would take in a no-break space or a fence that stands next to it.
	unquoted := written.Style&^yaml.TaggedStyle == 0
	return written.Kind == plain.Kind && written.Style == plain.Style &&
		(!unquoted || text.WithPlainSpaces(written.Value) == plain.Value) &&
		slices.EqualFunc(written.Content, plain.Content, sameStructure)
}

// OrUnpasted reads a decoded file. If read refuses it for what may have come from copying,
// such as a no-break space in a value that must be a number, it reads the file without any of that.
func OrUnpasted[T any](source string, read func(source string) (T, error)) (T, error) {
	result, err := read(source)
	if err == nil {
		return result, nil
	}
	if plain := text.Unpaste(source); plain != source {
		return read(plain)
	}
	return result, err
}
