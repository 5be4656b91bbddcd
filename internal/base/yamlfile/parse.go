package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/text"
)

const (
	// Counting marks bounds the memory that parsing takes: each value needs one of these characters.
	marks   = ",:-?[{"
	deepest = 32
	// maxAliased is how many values aliases can add to a file.
	maxAliased = 1_000_000
)

var (
	syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	rangeInFlow = regexp.MustCompile(`[{\[].*[\w/]\[\d`)
)

// Parse returns the root of a file's one YAML document, once it is known to be within the limits.
func (d Dialect) Parse(content []byte) (*yaml.Node, error) {
	if err := d.checkSize(len(content)); err != nil {
		return nil, err
	}
	source, err := text.Decode(content)
	if err != nil {
		return nil, At(1, err)
	}
	return d.ParseText(source)
}

func (d Dialect) checkSize(bytes int) error {
	if bytes > d.MaxBytes {
		size := fmt.Sprint(d.MaxBytes>>10, " KB")
		if d.MaxBytes >= 1<<20 {
			size = fmt.Sprint(d.MaxBytes>>20, " MiB")
		}
		return Errorf(1, "the file is larger than %s; %s", size, d.IfTooLarge)
	}
	return nil
}

// ParseText is Parse for a file that has been decoded.
func (d Dialect) ParseText(source string) (*yaml.Node, error) {
	if err := d.checkLimits(source); err != nil {
		return nil, err
	}
	return d.parse(Unpaste(source))
}

func (d Dialect) checkLimits(source string) error {
	if err := d.checkSize(utf8.RuneCountInString(source)); err != nil {
		return err
	}
	count := 0
	for _, mark := range marks {
		count += strings.Count(source, string(mark))
	}
	if count > d.MaxValues {
		return Errorf(1, "the file has more than %d values; %s", d.MaxValues, d.IfTooLarge)
	}
	return nil
}

func (d Dialect) parse(source string) (*yaml.Node, error) {
	root, err := d.onlyDocument(source)
	if err != nil {
		return nil, err
	}
	return root, d.checkNodes(root, 1, 0, new(0))
}

func (d Dialect) onlyDocument(source string) (root *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, Errorf(1, "the file is empty; start it with \"format: 1\"")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.explainSyntax(source, err)
		case IsNull(document.Content[0]):
		case root != nil:
			return nil, Errorf(document.Content[0].Line, "a file holds one YAML document, and a second starts here")
		default:
			root = document.Content[0]
		}
	}
}

func isControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }

func (d Dialect) explainSyntax(source string, err error) error {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return At(1, err)
	}
	line, _ := strconv.Atoi(parts[1])
	if odd := strings.IndexFunc(source, isControl); line == 0 && odd >= 0 {
		line = 1 + strings.Count(source[:odd], "\n") // the parser gives none for these
	}
	line = max(line, 1)
	if strings.Contains(parts[2], "exceeded max depth") {
		return Errorf(line, "values are nested more than %d deep", deepest)
	}
	// The parser names the line where the broken construct starts, or the one before.
	lines := strings.SplitN(source, "\n", line+2)
	for number := line; number <= min(line+1, len(lines)); number++ {
		switch content := lines[number-1]; {
		case strings.HasPrefix(strings.TrimLeft(content, " "), "\t"):
			return Errorf(number, "YAML does not allow tabs in indentation; use spaces")
		case rangeInFlow.MatchString(content) && strings.Contains(parts[2], "expected ','"):
			return Errorf(number, "inside { } or [ ], put a name with a range in quotes: \"h[1-4]\"")
		}
	}
	// Quoted, so that odd spaces show.
	return Errorf(line, "%s: %.200s, near %+.60q", d.NotYAML, parts[2], lines[min(line, len(lines))-1])
}

// checkNodes walks the document as if its aliases were written out. aliasLine is that of the alias being followed, or 0.
func (d Dialect) checkNodes(node *yaml.Node, depth, aliasLine int, aliased *int) error {
	if aliasLine != 0 {
		*aliased++
	}
	switch {
	case depth > deepest:
		return Errorf(node.Line, "values are nested more than %d deep", deepest)
	case *aliased > maxAliased:
		return Errorf(aliasLine, "aliases stand for more than %d values", maxAliased)
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"):
		return Errorf(node.Line, "YAML takes %.40q for a tag; put text that starts with ! in quotes", node.Tag)
	case node.Kind == yaml.AliasNode && d.NoAliases != "":
		return Errorf(node.Line, "YAML aliases are not read here; %s", d.NoAliases)
	case node.Kind == yaml.AliasNode:
		return d.checkNodes(node.Alias, depth, max(aliasLine, node.Line), aliased)
	}
	for _, child := range node.Content {
		if err := d.checkNodes(child, depth+1, aliasLine, aliased); err != nil {
			return err
		}
	}
	return nil
}
