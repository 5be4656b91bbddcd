package yamlfile

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports a value that is left out, or written as null.
func IsNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// Pair is one entry of a mapping.
type Pair struct{ Key, Value *yaml.Node }

// Pairs returns a mapping's entries, followed by those that it merges in with <<.
func Pairs(node *yaml.Node) ([]Pair, error) {
	if node.Kind != yaml.MappingNode {
		return nil, Errorf(node.Line, "expected lines of the form key: value here")
	}
	own, lines := make([]Pair, 0, len(node.Content)/2), make(map[string]int, len(node.Content)/2)
	var merged []*yaml.Node
	for index := 0; index+1 < len(node.Content); index += 2 {
		key, value := resolved(node.Content[index]), resolved(node.Content[index+1])
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, Errorf(key.Line, "a key must be plain text; put one that starts with [ in quotes")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case lines[key.Value] != 0:
			return nil, Errorf(key.Line, "%.80q is already given on line %d", key.Value, lines[key.Value])
		default:
			own, lines[key.Value] = append(own, Pair{key, value}), key.Line
		}
	}
	for _, source := range merged {
		inherited, err := Pairs(resolved(source))
		if err != nil {
			return nil, err
		}
		for _, p := range inherited {
			if lines[p.Key.Value] == 0 {
				own, lines[p.Key.Value] = append(own, p), p.Key.Line
			}
		}
	}
	return own, nil
}

// Follow goes along a path such as panel.ports.3 as far as the file has it. It
// returns the line that it came to, and the node if that is the path's end.
func Follow(node *yaml.Node, path string) (line int, end *yaml.Node) {
	line = node.Line
	for step := range strings.SplitSeq(path, ".") {
		var next *yaml.Node
		if index, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && index >= 0 && index < len(node.Content) {
			next, line = node.Content[index], node.Content[index].Line
		} else if node.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(node.Content, 2) {
				if pair[0].Value == step {
					next, line = pair[1], pair[0].Line
				}
			}
		}
		node = next
		if node == nil {
			break
		}
	}
	return line, node
}
