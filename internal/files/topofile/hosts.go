package topofile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
)

// hostName reads a description such as "node17 mlx5_0".
func hostName(node *Node) (host, adapter string) {
	switch words := strings.Fields(cmp.Or(node.Name, node.description())); len(words) {
	case 1:
		return words[0], ""
	case 2:
		return words[0], "-" + words[1]
	default:
		return "", ""
	}
}

func (im *importer) addHosts() error {
	var nodes []*Node
	adapters := make(map[string]int, len(im.Nodes))
	for _, node := range im.Nodes {
		if node.placed() && im.bays[node] == "" || node.Switch {
			continue
		}
		host, _ := hostName(node)
		adapters[host]++
		// Tools run on the first host, so that is the one which the dump was taken from.
		nodes = append(nodes, node)
		if node.GUID == im.Origin && im.Origin != 0 {
			copy(nodes[1:], nodes)
			nodes[0] = node
		}
	}
	names := make([]string, len(nodes))
	im.spec.Hosts = slices.Grow(im.spec.Hosts, len(nodes))
	for index, node := range nodes {
		host, adapter := hostName(node)
		if adapters[host] > 1 {
			host += adapter
		}
		if IsUsableName(host) && !im.names[strings.ToLower(host)] {
			names[index] = im.name(host, "", 0)
		}
	}
	for index, node := range nodes {
		if names[index] == "" {
			names[index] = im.name("", "h", index)
		}
		host := lab.HostSpec{Line: node.Line, Name: names[index], Bay: im.bays[node], Chip: chipSpec(node)}
		if host.Bay == "" {
			board, err := im.adapterFor(node)
			if err != nil {
				return err
			}
			host.Adapter, host.Router, node.place = board.Model, node.Router, place{board: board, chip: 1}
		}
		node.place.prefix = host.Name + "/"
		im.spec.Hosts = append(im.spec.Hosts, host)
	}
	return nil
}

func (im *importer) adapterFor(node *Node) (*hwprofiles.Board, error) {
	for _, board := range im.known[partID{node.VendorID, node.DeviceID}] {
		if board.Kind == hwprofiles.Adapter && (place{board: board, chip: 1}).misfit(node, never) == nil {
			return board, nil
		}
	}
	return im.plain(node)
}
