package labfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	mostLabBytes = 32 << 20
	// mostMarks bounds the memory that parsing takes: each value needs one of these characters.
	mostMarks = 4_000_000
	marks     = ",:-?[{"
	deepest   = 32
	// mostAliased is how many values aliases can add to a file.
	mostAliased = 1_000_000
)

// lineError is a mistake on one line of the file being read.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e *lineError) Unwrap() error { return e.err }

// at gives an error a line, unless it has one.
func at(line int, err error) error {
	if _, has := errors.AsType[*lineError](err); err == nil || has {
		return err
	}
	return &lineError{line, err}
}

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

var (
	// A file copied from a terminal has the command that showed it above, and the next prompt below.
	prompt      = `(?:\[[^\]\n]*@[^\]\n]*\] ?[$#%]|[\w.-]+@[\w.-]+[: ][^\n$#%]*[$#%]|PS [^\n>]*>|[A-Z]:\\[^\n>]*>|\$)`
	promptAbove = regexp.MustCompile(`\A(\s*)` + prompt + `[^\n]*`)
	promptBelow = regexp.MustCompile(`\A` + prompt + `\z`)
	syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	rangeInFlow = regexp.MustCompile(`[{\[].*[\w/]\[\d`)
)

func withoutPrompts(text string) string {
	trimmed := strings.TrimRight(text, " \t\r\n")
	if last := strings.LastIndexByte(trimmed, '\n') + 1; promptBelow.MatchString(trimmed[last:]) {
		text = text[:last]
	}
	if found := promptAbove.FindStringSubmatchIndex(text); found != nil {
		text = text[:found[3]] + text[found[1]:]
	}
	return text
}

// parseDocument returns the root of a file's one YAML document, once it is known to be within the limits.
func parseDocument(text string) (*yaml.Node, error) {
	count := 0
	for _, mark := range marks {
		count += strings.Count(text, string(mark))
	}
	if len(text) > mostLabBytes || count > mostMarks {
		return nil, fmt.Errorf("a lab file can have at most %d MiB and %d values; ranges and fat_tree keep one short", mostLabBytes>>20, mostMarks)
	}
	text = withoutPrompts(text)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, second yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case err != nil:
		return nil, explainSyntax(text, err)
	}
	switch err := decoder.Decode(&second); {
	case err == nil && !isNull(second.Content[0]):
		return nil, errorAt(second.Line, "a second YAML document starts here; a file holds one lab")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, explainSyntax(text, err)
	}
	var aliased int
	return document.Content[0], checkSize(document.Content[0], 1, 0, &aliased)
}

func explainSyntax(text string, err error) error {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	line, _ := strconv.Atoi(parts[1])
	if strings.Contains(parts[2], "exceeded max depth") {
		return errorAt(max(line, 1), "values are nested more than %d deep", deepest)
	}
	// The parser names the line where the broken construct starts, or the one before.
	lines := strings.SplitN(text, "\n", line+2)
	for number := max(line, 1); number <= min(line+1, len(lines)); number++ {
		content, _, _ := strings.Cut(lines[number-1], "\n")
		switch {
		case strings.HasPrefix(strings.TrimLeft(content, " "), "\t"):
			return errorAt(number, "YAML does not allow tabs in indentation; use spaces")
		case rangeInFlow.MatchString(content) && strings.Contains(parts[2], "expected ','"):
			return errorAt(number, "inside { } or [ ], put a name with a range in quotes: \"h[1-4]\"")
		}
	}
	return errorAt(max(line, 1), "this is neither a fabric dump nor valid YAML: %.200s", parts[2])
}

// checkSize walks the document as if its aliases were written out. aliasLine is that of the alias being followed, or 0.
func checkSize(node *yaml.Node, depth, aliasLine int, aliased *int) error {
	if depth > deepest {
		return errorAt(node.Line, "values are nested more than %d deep", deepest)
	}
	if aliasLine != 0 {
		if *aliased++; *aliased > mostAliased {
			return errorAt(aliasLine, "aliases stand for more than %d values", mostAliased)
		}
	}
	if node.Kind == yaml.AliasNode {
		return checkSize(node.Alias, depth, max(aliasLine, node.Line), aliased)
	}
	for _, child := range node.Content {
		if err := checkSize(child, depth+1, aliasLine, aliased); err != nil {
			return err
		}
	}
	return nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's entries, followed by those that it merges in with <<.
func pairs(node *yaml.Node) ([]pair, error) {
	if node.Kind != yaml.MappingNode {
		return nil, errorAt(node.Line, "expected lines of the form key: value here")
	}
	own, lines := make([]pair, 0, len(node.Content)/2), make(map[string]int, len(node.Content)/2)
	var merged []*yaml.Node
	for index := 0; index+1 < len(node.Content); index += 2 {
		key, value := resolved(node.Content[index]), resolved(node.Content[index+1])
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, errorAt(key.Line, "a key must be plain text; put one that starts with [ in quotes")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case lines[key.Value] != 0:
			return nil, errorAt(key.Line, "%.80q is already given on line %d", key.Value, lines[key.Value])
		default:
			own, lines[key.Value] = append(own, pair{key, value}), key.Line
		}
	}
	for _, source := range merged {
		inherited, err := pairs(resolved(source))
		if err != nil {
			return nil, err
		}
		for _, p := range inherited {
			if lines[p.key.Value] == 0 {
				own, lines[p.key.Value] = append(own, p), p.key.Line
			}
		}
	}
	return own, nil
}
