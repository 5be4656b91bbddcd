package sa

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// assignedGUIDs is where the aliases that the SA makes up begin: a locally
// administered range, which no vendor's GUIDs fall in.
const assignedGUIDs mad.GUID = 0x0208f1 << 40

// aliases are the further GUIDs that ports have registered. A port that goes away finds them again.
type aliases struct {
	// tables is by port GUID. Entry 0 stands for the port's own GUID, and stays empty.
	tables   map[mad.GUID][]mad.GUID
	owners   map[mad.GUID]mad.GUID
	assigned mad.GUID
}

func newAliases() aliases {
	return aliases{tables: map[mad.GUID][]mad.GUID{}, owners: map[mad.GUID]mad.GUID{}, assigned: assignedGUIDs}
}

// Port returns the end port that has a GUID of its own or as an alias, or nil.
func (s *Server) Port(guid mad.GUID) *subnet.Port {
	if owner, isAlias := s.aliases.owners[guid]; isAlias {
		guid = owner
	}
	return s.addressed(guid)
}

// portWithGID is the same for a GID, which may have the subnet's prefix or the link-local one.
func (s *Server) portWithGID(gid mad.GID) *subnet.Port {
	if !s.local(gid) {
		return nil
	}
	return s.Port(gid.GUID())
}

func (s *Server) local(gid mad.GID) bool {
	return gid.Prefix() == s.settings.SubnetPrefix || gid.Prefix() == mad.DefaultSubnetPrefix
}

func (s *Server) gid(guid mad.GUID) mad.GID { return mad.NewGID(s.settings.SubnetPrefix, guid) }

func guidBlocks(port *subnet.Port) int {
	return (int(port.Info.GUIDCap()) + mad.GUIDBlockSize - 1) / mad.GUIDBlockSize
}

func fillGUIDBlock(block mad.GUIDInfo, port *subnet.Port, table []mad.GUID, number int) {
	clear(block)
	for index := number * mad.GUIDBlockSize; index < min(len(table), (number+1)*mad.GUIDBlockSize); index++ {
		block.Set(index%mad.GUIDBlockSize, table[index])
	}
	if number == 0 {
		block.Set(0, port.GUID)
	}
}

func (s *Server) guidRecords(r *request) mad.Status {
	found := r.search(mad.GUIDInfoLayout, mad.RecordLID)
	record := mad.TableRecord(found.record)
	for port := range s.named(r) {
		mad.Record(record).SetLID(port.LID)
		for number := range guidBlocks(port) {
			record.SetGUIDBlock(uint8(number))
			fillGUIDBlock(record.Block(), port, s.aliases.tables[port.GUID], number)
			if !found.offer() {
				return mad.StatusOK
			}
		}
	}
	return mad.StatusOK
}

// changeAliases serves Set and Delete. A Set of GUID 0 asks the SA to choose
// one; a GUID that is taken comes back as 0.
func (s *Server) changeAliases(r *request) mad.Status {
	if !r.components.Has(mad.RecordLID | mad.GUIDRecordBlock) {
		return mad.SAInsufficientComponents
	}
	record := mad.TableRecord(r.data[:mad.GUIDInfoLayout.Size()])
	port, number := s.topology.At(mad.Record(record).LID()), int(record.GUIDBlock())
	switch {
	case port == nil || number >= guidBlocks(port) || !acquainted(r.from, port):
		return mad.SANoRecords
	case number == 0 && r.components.Has(mad.GUIDRecordFirstGUID):
		return mad.SARequestInvalid
	}
	before := s.aliases.tables[port.GUID]
	table := make([]mad.GUID, port.Info.GUIDCap())
	copy(table, before)
	var taken []int
	for slot := range min(mad.GUIDBlockSize, len(table)-number*mad.GUIDBlockSize) {
		entry, wanted := &table[number*mad.GUIDBlockSize+slot], mad.GUIDInfo(record.Block()).At(slot)
		switch {
		case !r.components.Has(mad.GUIDRecordFirstGUID << slot):
		case r.method == mad.MethodSet && *entry != 0 && (wanted == 0 || wanted == *entry):
		case s.inAnyGroup(*entry):
			return mad.SADenied
		case r.method == mad.MethodDelete:
			*entry = 0
		case wanted == 0:
			*entry = s.unusedGUID(table)
		case s.guidTaken(wanted, table):
			taken = append(taken, slot)
		default:
			*entry = wanted
		}
	}
	block := make(mad.GUIDInfo, mad.SMPDataSize)
	fillGUIDBlock(block, port, table, number)
	confirmed, delay := s.ask(port, mad.AttrGUIDInfo, uint32(number), block)
	if confirmed == nil {
		return mad.SANoResources
	}
	s.aliases.replace(port.GUID, table)
	for _, slot := range taken {
		block.Set(slot, 0)
	}
	copy(record.Block(), block)
	r.delay = delay
	r.add(record)
	return mad.StatusOK
}

func (s *Server) guidTaken(guid mad.GUID, table []mad.GUID) bool {
	return s.aliases.owners[guid] != 0 || s.addressed(guid) != nil || slices.Contains(table, guid)
}

func (s *Server) unusedGUID(table []mad.GUID) mad.GUID {
	for {
		s.aliases.assigned++
		if !s.guidTaken(s.aliases.assigned, table) {
			return s.aliases.assigned
		}
	}
}

func (a *aliases) replace(port mad.GUID, table []mad.GUID) {
	for _, alias := range a.tables[port] {
		delete(a.owners, alias)
	}
	a.tables[port] = table
	for _, alias := range table {
		if alias != 0 {
			a.owners[alias] = port
		}
	}
}

// revokeAlias ends an alias that a port which was away turns out to have as its own GUID.
func (s *Server) revokeAlias(alias mad.GUID) {
	owner, isAlias := s.aliases.owners[alias]
	if !isAlias {
		return
	}
	for g := range s.groups.all {
		s.setMember(g, alias, member{})
	}
	delete(s.aliases.owners, alias)
	table := s.aliases.tables[owner]
	table[slices.Index(table, alias)] = 0
	if port := s.addressed(owner); port != nil {
		s.restoreAliases(port)
	}
}

// restoreAliases gives a port that has come back the aliases that it had.
func (s *Server) restoreAliases(port *subnet.Port) {
	table := s.aliases.tables[port.GUID]
	if table == nil {
		return
	}
	block := make(mad.GUIDInfo, mad.SMPDataSize)
	for number := range guidBlocks(port) {
		fillGUIDBlock(block, port, table, number)
		s.ask(port, mad.AttrGUIDInfo, uint32(number), block)
	}
}
