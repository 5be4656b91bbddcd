package twin

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// router fills in the entries of the switches' tables that no file shows. Switches go by their index.
type router struct {
	tables []*table
	// trunks has the working links of each switch to others.
	trunks [][]trunk
	filled []int
}

type trunk struct {
	port, farPort uint8
	far           int
}

// fillRoutes gives every entry that is not known a route that works, and says where it has done so.
func (b *builder) fillRoutes() {
	lids, switches := b.lids(), b.switches()
	if len(lids) == 0 || len(switches) == 0 {
		return
	}
	r, index := router{trunks: make([][]trunk, len(switches)), filled: make([]int, len(switches))}, map[*topofile.Node]int{}
	for number, node := range switches {
		t := entryOf(b.routes, node)
		index[node], r.tables = number, append(r.tables, t)
		if !t.isEmpty() {
			t.grow(int(lids[len(lids)-1]))
		}
	}
	attached := make([][]mad.LID, len(switches))
	for _, lid := range lids {
		if edge := edgeOf(b.byLID[lid]); edge != nil {
			attached[index[edge.Node]] = append(attached[index[edge.Node]], lid)
		}
	}
	for number, node := range switches {
		for port := range node.Links {
			if port.Peer.Node.Switch && b.carries(port) {
				r.trunks[number] = append(r.trunks[number], trunk{uint8(port.Number), uint8(port.Peer.Number), index[port.Peer.Node]})
			}
		}
	}
	for home, own := range attached {
		var nearest [][]uint8
		for turn, lid := range own {
			if !slices.ContainsFunc(r.tables, func(t *table) bool { return t.lacks(lid) }) {
				continue
			}
			if nearest == nil {
				nearest = r.portsTowards(home)
			}
			nearest[home] = []uint8{uint8(edgeOf(b.byLID[lid]).Number)}
			r.fill(lid, home, nearest, turn)
		}
	}
	b.listFilled(switches, r)
}

// lacks reports an entry that is to be filled in.
func (t *table) lacks(lid mad.LID) bool { return int(lid) < len(t.known) && !t.known[lid] }

// portsTowards returns for each switch the ports that lie on shortest paths to one.
func (r router) portsTowards(home int) [][]uint8 {
	ports, hops := make([][]uint8, len(r.trunks)), slices.Repeat([]int{-1}, len(r.trunks))
	hops[home] = 0
	for queue := []int{home}; len(queue) > 0; queue = queue[1:] {
		for _, link := range r.trunks[queue[0]] {
			if hops[link.far] < 0 {
				hops[link.far], queue = hops[queue[0]]+1, append(queue, link.far)
			}
			if hops[link.far] == hops[queue[0]]+1 {
				ports[link.far] = append(ports[link.far], link.farPort)
			}
		}
	}
	return ports
}

// fill spreads a switch's LIDs over the shortest paths, unless the known entries would make a loop or a dead end of one.
func (r router) fill(lid mad.LID, home int, nearest [][]uint8, turn int) {
	var chosen []int
	for number, t := range r.tables {
		if ports := nearest[number]; t.lacks(lid) && len(ports) > 0 {
			t.routes[lid], chosen = ports[(turn+home)%len(ports)], append(chosen, number)
			r.filled[number]++
		}
	}
	if len(chosen) == len(r.tables) || !slices.ContainsFunc(chosen, func(from int) bool { return !r.reaches(from, home, lid) }) {
		return
	}
	reached := map[int]bool{home: true}
	for queue := []int{home}; len(queue) > 0; queue = queue[1:] {
		for _, link := range r.trunks[queue[0]] {
			t := r.tables[link.far]
			if port, _ := t.route(lid); !reached[link.far] && (t.lacks(lid) || port == link.farPort) {
				t.routes[lid], reached[link.far], queue = link.farPort, true, append(queue, link.far)
			}
		}
	}
}

func (r router) reaches(from, home int, lid mad.LID) bool {
	for range r.tables {
		if from == home {
			return true
		}
		port, _ := r.tables[from].route(lid)
		next := slices.IndexFunc(r.trunks[from], func(link trunk) bool { return link.port == port })
		if next < 0 {
			return false
		}
		from = r.trunks[from][next].far
	}
	return false
}

func (b *builder) listFilled(switches []*topofile.Node, r router) {
	var unread []*topofile.Node
	// partial counts the tables with gaps by their file's first.
	partial, firsts := map[*section][2]int{}, []place{}
	for number, t := range r.tables {
		switch count := partial[t.at.section]; {
		case t.at.section == nil:
			unread = append(unread, switches[number])
		case r.filled[number] > 0:
			if count[0] == 0 {
				firsts = append(firsts, t.at)
			}
			partial[t.at.section] = [2]int{count[0] + 1, count[1] + r.filled[number]}
		}
		if t.at.section != nil || r.filled[number] > 0 {
			b.running(switches[number]).Routes = t.routes
		}
	}
	for _, at := range firsts {
		count := partial[at.section]
		gaps := fmt.Sprintf("%s of %s", text.Count(count[1], "route"), text.Count(count[0], "table"))
		b.infer(at, "shortest paths are filled in for "+gaps)
		// The tools always leave out the highest LID if that is a multiple of 64.
		if top := len(r.tables[0].routes) - 1; at.warnings == 0 && (count[0] != count[1] || top%mad.LinearBlockSize != 0) {
			b.warn(at, "this file has nothing that is up to date for %s", gaps)
		}
	}
	if len(unread) == 0 {
		return
	}
	at := b.inMain(unread[0])
	b.infer(at, fmt.Sprintf("no file has the tables of %s, so they are filled in with shortest paths", text.Count(len(unread), "switch chip")))
	if len(unread) < len(switches) {
		b.warn(at, "no file has the table of this switch (%d in all)", len(unread))
	}
}
