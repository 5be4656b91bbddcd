package sa

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// overlappingPreference ranks the paths that share an address with another of the same two ports.
const overlappingPreference = 2

// pathEnd is a port under one of its GUIDs, with the LIDs that a query allows.
type pathEnd struct {
	port  *subnet.Port
	guid  mad.GUID
	first mad.LID
	lids  int
}

func wholePort(port *subnet.Port, guid mad.GUID) pathEnd {
	return pathEnd{port, guid, port.LID, 1 << port.LMC}
}

// pathQuery is what a request asks of paths, beyond their ends.
type pathQuery struct {
	*Server
	given  mad.Components
	query  mad.PathRecord
	wishes wishes
	record mad.PathRecord
	// sourceGID is the one that a path query gave. As in OpenSM it comes back as it was
	// written, also if it is link-local in a subnet with another prefix.
	sourceGID *mad.GID
	tried     int
}

func (s *Server) newPathQuery(query mad.PathRecord, given mad.Components) (*pathQuery, mad.Status) {
	q := &pathQuery{Server: s, given: given, query: query, wishes: wishes{
		newWish(given, mad.PathMTUSelector, query.MTU(), mtuSize),
		newWish(given, mad.PathRateSelector, query.Rate(), rateSize),
		newWish(given, mad.PathLifetimeSelector, query.Lifetime(), lifetimeSize),
	}, record: make(mad.PathRecord, mad.PathRecordSize)}
	switch {
	case !q.wishes.valid():
		return nil, mad.SARequestInvalid
	case given.Has(mad.PathServiceIDHigh) != given.Has(mad.PathServiceIDLow):
		return nil, mad.SAInsufficientComponents
	}
	return q, mad.StatusOK
}

func (s *Server) pathRecords(r *request) mad.Status {
	query := mad.PathRecord(r.data)
	q, status := s.newPathQuery(query, r.components)
	if status != mad.StatusOK {
		return status
	}
	if r.components.Has(mad.PathDGID) && query.DGID().Multicast() {
		q.groupPath(r)
		return mad.StatusOK
	}
	sources, agree := s.pathEnds(r, mad.PathSGID, query.SGID(), mad.PathSLID, query.SLID())
	destinations, agreeToo := s.pathEnds(r, mad.PathDGID, query.DGID(), mad.PathDLID, query.DLID())
	if !agree || !agreeToo {
		return mad.SARequestInvalid
	}
	perPair := maxPaths
	if !r.table {
		perPair = 1
	} else if r.components.Has(mad.PathNumbPath) {
		perPair = int(query.NumbPath())
	}
	if r.components.Has(mad.PathSGID) {
		q.sourceGID = new(query.SGID())
	}
	pairs := int64(len(sources)) * int64(len(destinations))
	if r.table && min(countLIDs(sources)*countLIDs(destinations), pairs*int64(perPair)) > maxPaths {
		return mad.SANoResources
	}
	for _, destination := range destinations {
		for _, source := range sources {
			// A search for few paths among many addresses is bounded by its work, not by the addresses.
			if q.tried > 2*maxPaths {
				return mad.SANoResources
			}
			q.addPaths(r, source, destination, perPair)
			if !r.table && r.count > 0 {
				return mad.StatusOK
			}
		}
	}
	return mad.StatusOK
}

func countLIDs(ends []pathEnd) (lids int64) {
	for _, end := range ends {
		lids += int64(end.lids)
	}
	return lids
}

// pathEnds lists what a GID and a LID, each of which may be left out, allow
// as one end. It reports false if the two name different ports.
func (s *Server) pathEnds(r *request, gidComponent mad.Components, gid mad.GID, lidComponent mad.Components, lid mad.LID) ([]pathEnd, bool) {
	var ends []pathEnd
	add := func(port *subnet.Port, guid mad.GUID) {
		if guid == 0 || !acquainted(r.from, port) {
			return
		}
		end := wholePort(port, guid)
		if r.components.Has(lidComponent) {
			end.first, end.lids = lid, 1
		}
		ends = append(ends, end)
	}
	addAliases := func(port *subnet.Port) bool {
		add(port, port.GUID)
		for _, alias := range s.aliases.tables[port.GUID] {
			add(port, alias)
		}
		return true
	}
	byGID, byLID := s.portWithGID(gid), s.topology.At(lid)
	switch hasGID, hasLID := r.components.Has(gidComponent), r.components.Has(lidComponent); {
	case hasGID && byGID == nil, hasLID && byLID == nil:
	case hasGID && hasLID && byGID != byLID:
		return nil, false
	case hasGID:
		add(byGID, gid.GUID())
	case hasLID:
		addAliases(byLID)
	default:
		s.endPorts(addAliases)
	}
	return ends, true
}

// addPaths adds up to most paths between two ends: first those that share no address.
func (q *pathQuery) addPaths(r *request, from, to pathEnd, most int) {
	last := r.count + most
	try := func(fromOffset, toOffset int, preference uint8) {
		if r.count < last && q.describe(from, from.first+mad.LID(fromOffset), to, to.first+mad.LID(toOffset)) {
			q.record.SetPreference(preference)
			r.add(q.record)
		}
	}
	for offset := range min(from.lids, to.lids) {
		try(offset, offset, 0)
	}
	for fromOffset := 0; fromOffset < from.lids && r.count < last; fromOffset++ {
		for toOffset := range to.lids {
			if fromOffset != toOffset {
				try(fromOffset, toOffset, overlappingPreference)
			}
		}
	}
}

// describe fills in the record of one path, and reports whether the path exists and will do.
func (q *pathQuery) describe(from pathEnd, slid mad.LID, to pathEnd, dlid mad.LID) bool {
	q.tried++
	key := q.keyBetween(from.port, to.port)
	if key == 0 {
		return false
	}
	way, reaches := follow(from.port, to.port, dlid)
	if !reaches {
		return false
	}
	// A path can be used both ways only within the limits of the way back.
	back, returns := follow(to.port, from.port, slid)
	if q.given.Has(mad.PathReversible) && q.query.Reversible() {
		if !returns {
			return false
		}
		way.mtu, way.gbps = min(way.mtu, back.mtu), min(way.gbps, back.gbps)
	}
	lifetime := q.settings.PacketLifetime
	if from.port == to.port {
		lifetime = 0
	}
	mtu, mtuMet := q.wishes.mtu.upTo(uint8(way.mtu))
	rate, rateMet := q.wishes.rate.upTo(uint8(mad.RateOf(way.gbps)))
	lifetime, lifetimeMet := q.wishes.lifetime.upTo(lifetime)
	if !mtuMet || !rateMet || !lifetimeMet {
		return false
	}
	record := q.record
	clear(record)
	record.SetSGID(q.gid(from.guid))
	if q.sourceGID != nil {
		record.SetSGID(*q.sourceGID)
	}
	record.SetDGID(q.gid(to.guid))
	record.SetSLID(slid)
	record.SetDLID(dlid)
	record.SetReversible(returns)
	record.SetPKey(key)
	record.SetSL(q.serviceLevel(key))
	record.SetMTU(exactly(mtu))
	record.SetRate(exactly(rate))
	record.SetLifetime(exactly(lifetime))
	if q.given.Has(mad.PathServiceIDHigh) {
		record.SetServiceID(q.query.ServiceID())
	}
	if q.given.Has(mad.PathRawTraffic) && q.query.RawTraffic() {
		record.SetRawTraffic(true)
		record.SetPKey(0)
	}
	return true
}

func (q *pathQuery) keyBetween(from, to *subnet.Port) mad.PKey {
	if !q.given.Has(mad.PathPKey) {
		return commonKey(from, to)
	}
	if key := q.query.PKey(); keyOf(from, key).Admits(keyOf(to, key)) {
		return key
	}
	return 0
}

func (q *pathQuery) serviceLevel(key mad.PKey) uint8 {
	if q.given.Has(mad.PathSL) {
		return q.query.SL()
	}
	partitions := q.settings.Partitions
	if index := slices.IndexFunc(partitions, func(p Partition) bool { return p.Key == key.Base() }); index >= 0 {
		return partitions[index].SL
	}
	return 0
}

// way is what the ports along a route allow.
type way struct {
	mtu  mad.MTU
	gbps float64
	hops int
}

func (w *way) pass(port *subnet.Port) {
	w.mtu, w.gbps = min(w.mtu, port.Info.MTUCap()), min(w.gbps, port.Gbps())
}

// follow takes a LID through the forwarding tables of the topology, and reports whether it arrives.
func follow(from, to *subnet.Port, dlid mad.LID) (way, bool) {
	w := way{mtu: from.Info.MTUCap(), gbps: from.Gbps()}
	for at := from; at.EndPort() != to; w.hops++ {
		out := at
		if chip := at.Node.Switch; chip != nil {
			if int(dlid) >= len(chip.Linear) || int(chip.Linear[dlid]) >= len(at.Node.Ports) {
				return w, false
			}
			out = &at.Node.Ports[chip.Linear[dlid]]
		} else if w.hops > 0 {
			return w, false
		}
		at = out.Peer
		if at == nil || w.hops > mad.MaxHops {
			return w, false
		}
		// Both ends of a link run at one rate.
		w.pass(out)
		w.mtu = min(w.mtu, at.Info.MTUCap())
	}
	w.pass(to)
	return w, true
}

// groupPath adds the path to a multicast group.
func (q *pathQuery) groupPath(r *request) {
	g, query := q.groups.byGID[q.query.DGID()], q.query
	if g == nil || keyOf(r.from, g.record.PKey()) == 0 {
		return
	}
	group, source := g.record, q.topology.At(query.SLID())
	for component, met := range map[mad.Components]bool{
		mad.PathSGID:      g.has(query.SGID().GUID()),
		mad.PathSLID:      source != nil && g.has(source.GUID),
		mad.PathDLID:      query.DLID() == group.MLID(),
		mad.PathPKey:      query.PKey().Base() == group.PKey().Base(),
		mad.PathSL:        query.SL() == group.SL(),
		mad.PathFlowLabel: query.FlowLabel() == group.FlowLabel(),
		mad.PathHopLimit:  query.HopLimit() == group.HopLimit(),
		mad.PathTClass:    query.TClass() == group.TClass(),
	} {
		if q.given.Has(component) && !met {
			return
		}
	}
	if !g.meets(q.wishes) {
		return
	}
	record := q.record
	copy(record, query)
	record.SetDLID(group.MLID())
	record.SetFlowLabel(group.FlowLabel())
	record.SetHopLimit(group.HopLimit())
	record.SetTClass(group.TClass())
	record.SetReversible(false)
	record.SetNumbPath(1)
	record.SetPKey(group.PKey())
	record.SetSL(group.SL())
	record.SetMTU(group.MTU())
	record.SetRate(group.Rate())
	record.SetLifetime(group.Lifetime())
	r.add(record)
}
