package yamlfile

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// The YAML library parses on one core, and its nodes take twenty times the room of their text. So the long mappings of a large file are
// cut into pieces, which can be parsed side by side and dropped once they are decoded. Only the library judges what the text means:
// after a cut in a wrong place, such as within quotes, some piece does not parse. Whatever fails is to be read again whole, for its message.

// pieceBytes keeps the nodes of a piece within a processor's cache.
const pieceBytes = 32 << 10

// Piece is some entries of a mapping at a file's top level.
type Piece struct {
	text       string
	linesAbove int
}

var errNotInPieces = errors.New("the file has to be read whole")

// ParseOutline is ParseText that leaves the mappings under some keys empty, and returns the pieces of each instead.
func (d Dialect) ParseOutline(source string, keys ...string) (*yaml.Node, map[string][]Piece, error) {
	// An alias or a merge may reach from one piece into another.
	d.NoAliases = errNotInPieces.Error()
	if len(source) < pieceBytes || strings.Contains(source, "<<") || d.checkLimits(source) != nil {
		return nil, nil, errNotInPieces
	}
	outline, pieces := cut(Unpaste(source), keys)
	root, err := d.parse(outline)
	if err != nil || root.Style&yaml.FlowStyle != 0 {
		return nil, nil, errNotInPieces
	}
	for key, all := range pieces {
		// The line may only look like a key, within quotes.
		if line, value := Follow(root, key); line != all[0].linesAbove || value == nil || !IsNull(value) {
			return nil, nil, errNotInPieces
		}
	}
	return root, pieces, nil
}

// cut puts blank lines in place of the indented ones below the keys. A piece starts with a line that is indented by two.
func cut(source string, keys []string) (string, map[string][]Piece) {
	var outline strings.Builder
	pieces, key := map[string][]Piece{}, ""
	number, start, end := 0, 0, 0
	for line := range strings.Lines(source) {
		isIndented := line[0] == ' ' || line[0] == '#' || line[0] == '\n'
		startsEntry := len(line) > 2 && line[:2] == "  " && (unicode.IsLetter(rune(line[2])) || line[2] == '"')
		if key != "" && startsEntry && end-start > pieceBytes {
			pieces[key], start = append(pieces[key], Piece{linesAbove: number}), end
		}
		number, end = number+1, end+len(line)
		if key != "" && isIndented {
			pieces[key][len(pieces[key])-1].text = source[start:end]
			outline.WriteByte('\n')
			continue
		}
		outline.WriteString(line)
		key = ""
		// Only the first line that opens a key is checked, so a second one is left to the library.
		if name, opens := strings.CutSuffix(line, ":\n"); opens && slices.Contains(keys, name) && pieces[name] == nil {
			key, start = name, end
			pieces[key] = append(pieces[key], Piece{linesAbove: number})
		}
	}
	return outline.String(), pieces
}

// ParsePiece returns a mapping whose nodes have their lines in the whole file.
func (d Dialect) ParsePiece(p Piece) (*yaml.Node, error) {
	d.NoAliases = errNotInPieces.Error()
	mapping, err := d.parse(p.text)
	if err != nil || mapping.Kind != yaml.MappingNode || mapping.Style != 0 || mapping.Column != len("  ")+1 {
		return nil, errNotInPieces
	}
	moveDown(mapping, p.linesAbove)
	return mapping, nil
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}
